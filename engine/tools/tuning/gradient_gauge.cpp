#include "engine/tools/tuning/gradient_gauge.h"

#include "engine/train/trial.h"

#include <cmath>

namespace vernier {

GradientGauge::GradientGauge(const Workload& workload, std::vector<Row> rows, bool timed, Monitor& monitor)
    : workload_(&workload), monitor_(&monitor), rows_(std::move(rows)), timed_(timed) {
    exact_.reserve(workload.model->parameter_count());
    const std::optional<double> seconds = run({}, [&](std::span<const float> block) {
        exact_.insert(exact_.end(), block.begin(), block.end());
        for (const double value : block) {
            exact_squares_ += value * value;
        }
    });
    if (!seconds || exact_squares_ == 0) {
        throw unmet("{}: the fp32 gradient is {}, so there is nothing to compare with; check the model's weights",
                    workload.config.recorded.model, seconds ? "zero" : "not finite");
    }
    fp32_seconds_ = *seconds;
}

GradientGauge::Reading GradientGauge::measure(const Policy& policy) const {
    double squares = 0;
    std::size_t next = 0;
    const std::optional<double> seconds = run(policy, [&](std::span<const float> block) {
        for (const double value : block) {
            const double difference = value - exact_[next++];
            squares += difference * difference;
        }
    });
    return seconds ? Reading{std::sqrt(squares / exact_squares_), *seconds} : Reading{HUGE_VAL, HUGE_VAL};
}

std::optional<double> GradientGauge::run(const Policy& policy,
                                         const std::function<void(std::span<const float>)>& visit) const {
    Trial trial(*workload_, policy, *monitor_);
    StepEvent event = trial.run(1, rows_);
    if (timed_ && !event.skipped()) {
        event = trial.run(1, rows_);
    }
    if (event.skipped()) {
        return std::nullopt;
    }
    trial.read_gradients(visit);
    return event.seconds;
}

} // namespace vernier
