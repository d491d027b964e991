#include "engine/tools/calibration/sample_steps.h"

#include "engine/core/monitor.h"
#include "engine/options/option_subsets.h"
#include "engine/planner/option_defaults.h"
#include "engine/planner/prediction.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace vernier {
namespace {

/// Between them, these have every op that takes a model much time.
enum class SampleModel : std::uint8_t { Gpt, Llama, AdaptedLlama };
constexpr std::array kinds{SampleModel::Gpt, SampleModel::Llama, SampleModel::AdaptedLlama};

struct Size {
    Index width, head_dim, vocabulary, batch, tokens;

    /// In proportion to a step's FLOPs.
    [[nodiscard]] double work() const {
        return static_cast<double>(batch * tokens * width * (12 * width + vocabulary));
    }
};

/// From one that fits the caches to one that does not.
constexpr std::array sizes{Size{64, 16, 128, 2, 32}, Size{96, 32, 384, 12, 96}, Size{192, 48, 512, 8, 128},
                           Size{640, 64, 6000, 4, 192}};

std::string config_of(SampleModel kind, const Size& size) {
    const Index heads = size.width / size.head_dim;
    if (kind == SampleModel::Gpt) {
        return fmt::format(
            R"({{"model_type": "gpt2", "n_layer": 1, "n_embd": {}, "n_head": {},
            "vocab_size": {}, "n_positions": {}}})",
            size.width, heads, size.vocabulary, size.tokens);
    }
    return fmt::format(R"({{"model_type": "llama", "num_hidden_layers": 1, "hidden_size": {}, "intermediate_size": {},
        "num_attention_heads": {}, "num_key_value_heads": {}, "vocab_size": {}, "tie_word_embeddings": true}})",
                       size.width, 3 * size.width, heads, heads % 2 == 0 ? heads / 2 : 1, size.vocabulary);
}

/// One row for the steps of a plan that are the same op and the same amount of work, with their mean time.
std::vector<CalibrationRow> rows_of(const Plan& plan, const std::vector<Timeline>& timelines) {
    const std::vector<Index> order = launch_order(plan, 1);
    std::map<std::tuple<std::string_view, DType, double, double>, std::vector<Index>> alike;
    for (Index launch = 0; launch < std::ssize(order); ++launch) {
        const Cost& cost = plan.steps[order[launch]].cost;
        alike[{plan.graph.nodes()[order[launch]].op->name(), plan.multiplied_in(order[launch]), cost.flops, cost.bytes}]
            .push_back(launch);
    }
    std::vector<CalibrationRow> rows;
    for (const auto& [work, launches] : alike) {
        std::vector<double> means;
        for (const Timeline& timeline : timelines) {
            double seconds = 0;
            for (const Index launch : launches) {
                seconds += timeline.kernels[launch].end - timeline.kernels[launch].start;
            }
            means.push_back(seconds / static_cast<double>(launches.size()));
        }
        std::ranges::sort(means);
        const auto [op, input, flops, bytes] = work;
        if (means.front() > 0) { // A coarse clock can miss a kernel.
            rows.push_back({.backend = plan.device.name,
                            .kernel = sample_kernel(op),
                            .input = input,
                            .working_set = plan.total_bytes(),
                            .timings = std::ssize(means),
                            .seconds = means.front(),
                            .median_seconds = means[(means.size() - 1) / 2],
                            .flops = {flops},
                            .bytes = {bytes}});
        }
    }
    return rows;
}

class SampleTimer {
public:
    explicit SampleTimer(const RunOptions& options) : options_(only(options, {OptionGroup::Device})) {
        options_.model = folder_.path() / "config.json";
    }

    [[nodiscard]] DeviceSpec device() { return job_for(kinds[0], sizes[0]).target->spec(); }

    /// Returns the seconds of its fastest step.
    double time(SampleModel kind, const Size& size, const std::string& policy, Index timings, const Monitor& monitor) {
        options_.policy = policy;
        const Workload workload = job_for(kind, size);
        const PlanSet plans = prepare(workload, {Purpose::Train}, silent_);
        StepTimer timer(workload, plans, silent_);
        timer.warm_up();
        std::vector<Timeline> timelines;
        while (std::ssize(timelines) < timings) {
            monitor.throw_if_stopped();
            timelines.push_back(timer.timed_step());
        }
        std::ranges::move(rows_of(*plans.report.plan, timelines), std::back_inserter(rows_));
        return std::ranges::min(timelines, {}, &Timeline::seconds).seconds;
    }

    [[nodiscard]] const std::vector<CalibrationRow>& rows() const { return rows_; }

private:
    Workload job_for(SampleModel kind, const Size& size) {
        write_file(options_.model, config_of(kind, size));
        options_.batch = size.batch;
        options_.seq = size.tokens;
        options_.lora = kind == SampleModel::AdaptedLlama ? std::optional<Index>(8) : std::nullopt;
        return open_workload(options_, silent_);
    }

    TemporaryFolder folder_;
    Monitor silent_;
    RunOptions options_;
    std::vector<CalibrationRow> rows_;
};

} // namespace

void add_sample_steps(Calibration& calibration, const RunOptions& options, bool quick, Monitor& monitor) {
    const Stopwatch stopwatch;
    SampleTimer timer(options);
    const DeviceSpec device = timer.device();
    const std::set<std::string> policies{"fp32", fastest_preset(device).name};
    if (device.gpu) {
        return;
    }
    const double seconds_a_size = quick ? 2 : 4;
    const double most_timings = quick ? 3 : 15;
    Meter meter(monitor, "time sample steps", Progress::Unit::Cases, std::ssize(sizes) * std::ssize(kinds));
    double seconds_per_work = 0;
    for (const Size& size : sizes) {
        // By the pace of the size before it.
        const double affordable =
            seconds_per_work > 0 ? seconds_a_size / (seconds_per_work * size.work()) : most_timings;
        const Index timings = std::llround(std::min(affordable, most_timings));
        if (timings == 0) {
            break;
        }
        seconds_per_work = 0;
        for (const SampleModel kind : kinds) {
            for (const std::string& policy : policies) {
                seconds_per_work += timer.time(kind, size, policy, timings, monitor) / size.work();
            }
            meter.advance(1);
        }
    }
    std::ranges::copy(timer.rows(), std::back_inserter(calibration.rows));
    CalibrationRun& calibration_run = calibration.calibration_runs.back();
    calibration_run.rows += std::ssize(timer.rows());
    calibration_run.seconds += stopwatch.seconds();
    calibration_run.method += "; then each op within training steps of small decoders, as the rows named op:NAME";
}

} // namespace vernier
