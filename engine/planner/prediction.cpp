#include "engine/planner/prediction.h"

#include "engine/cost/roofline.h"

#include <cmath>

namespace vernier {
namespace {

/// What decides how near to its roofs an op runs, each as a logarithm.
struct Traits {
    double intensity;
    double bytes;
    double footprint; ///< Of its plan, which says whether a cache still holds what the last step left there.

    Traits(const Cost& cost, Index plan_bytes)
        : intensity(std::log2((cost.flops + 1) / (cost.bytes + 1))),
          bytes(std::log2(cost.bytes + 1)),
          footprint(std::log2(static_cast<double>(plan_bytes) + 1)) {}

    /// Shepard's weight, which falls so steeply that many distant samples do not outweigh a near one. The intensity,
    /// which stands for a product's shape, counts most.
    [[nodiscard]] double nearness(const Traits& other) const {
        const double distance =
            std::hypot(2 * (intensity - other.intensity), bytes - other.bytes, (footprint - other.footprint) / 2);
        return 1 / std::pow(1 + distance * distance, 4);
    }
};

class Predictor {
public:
    explicit Predictor(const Calibration& calibration) : roofline_(fit_roofline(calibration)) {
        for (const CalibrationRow& row : calibration.rows) {
            const Cost cost{row.flops.value, row.bytes.value};
            if (const double ideal = at_the_roofs(cost, row.input); ideal > 0) {
                samples_[{row.kernel, row.input}].push_back(
                    {Traits(cost, row.working_set), row.median_seconds / ideal});
            }
        }
    }

    [[nodiscard]] bool has_roofs() const { return roofline_.peak_flops() && roofline_.peak_bandwidth(); }

    [[nodiscard]] double seconds(const Plan& plan, Index step, const Load& load) const {
        const Node& node = plan.graph.nodes()[step];
        const Cost cost = plan.cost(step, load);
        const DType input = plan.multiplied_in(step);
        return at_the_roofs(cost, input) * factor(node.op->name(), input, Traits(cost, plan.total_bytes()));
    }

    /// Of clearing memory on one thread.
    [[nodiscard]] double seconds_to_clear(Index bytes, Index threads) const {
        return at_the_roofs({0, static_cast<double>(bytes * threads)}, DType::F32);
    }

private:
    struct Sample {
        Traits traits;
        double factor;
    };

    /// A sum, and not the largest of its terms, so that it varies smoothly from one sample to the next.
    [[nodiscard]] double at_the_roofs(const Cost& cost, DType input) const {
        return (roofline_.launch ? roofline_.launch->value : 0) +
               cost.flops / roofline_.peak_for(input).value_or(HUGE_VAL) +
               cost.bytes / roofline_.peak_bandwidth().value_or(HUGE_VAL);
    }

    [[nodiscard]] double factor(std::string_view op, DType input, const Traits& traits) const {
        const std::pair own{sample_kernel(op), input};
        const auto samples = samples_.find(samples_.contains(own) ? own : std::pair(own.first, DType::F32));
        if (samples == samples_.end()) {
            return 1;
        }
        double sum = 0;
        double weights = 0;
        for (const Sample& sample : samples->second) {
            const double weight = traits.nearness(sample.traits);
            sum += weight * sample.factor;
            weights += weight;
        }
        return sum / weights;
    }

    Roofline roofline_;
    std::map<std::pair<std::string, DType>, std::vector<Sample>> samples_;
};

double sum_over_step(const Plan& plan, const Load& load, const std::function<double(Index)>& seconds_of) {
    double seconds = 0;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        if (const Node& node = plan.graph.nodes()[step]; !node.op->is_view() && !node.op->is_collective()) {
            seconds += seconds_of(step) * plan.launches(step, load);
        }
    }
    return seconds;
}

} // namespace

std::optional<double> predict_step(const Plan& plan, const Load& load, const Calibration& calibration) {
    const Predictor predictor(calibration);
    if (!predictor.has_roofs()) {
        return std::nullopt;
    }
    const bool accumulates = !plan.graph.sources(Role::Gradient).empty();
    return sum_over_step(plan, load, [&](Index step) { return predictor.seconds(plan, step, load); }) +
           (accumulates ? predictor.seconds_to_clear(plan.arenas[Arena::Gradients].bytes, plan.device.threads) : 0);
}

double nominal_step_seconds(const Plan& plan, const Load& load) {
    return sum_over_step(plan, load, [&](Index step) { return plan.nominal_seconds(step, load); });
}

} // namespace vernier
