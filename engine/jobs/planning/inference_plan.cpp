#include "engine/jobs/planning/inference_plan.h"

#include "engine/compile/compile.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"

#include <algorithm>

namespace vernier {
namespace {

/// What the host keeps for each token of the vocabulary: its logit, its place among the candidates, and its spelling.
constexpr Index host_bytes_per_token = 80;

class InferencePlanner {
public:
    InferencePlanner(Job& job, const InferenceShape& shape, Index budget)
        : job_(&job), shape_(shape), decode_(compile_chunk(1)), budget_(budget) {}

    [[nodiscard]] InferencePlans with_chunk(Index chunk) const {
        const std::vector<PlanPtr> plans =
            chunk == 1 ? std::vector{decode_} : std::vector{compile_chunk(chunk), decode_};
        PlanReport report = job_->report(plans);
        report.options.batch = report.pass_rows = shape_.batch;
        report.options.seq = shape_.context;
        report.options.chunk = chunk;
        report.process_bytes += host_bytes_per_token * job_->model().config().vocabulary_size;
        report.budget_bytes = budget_;
        return {plans, report, chunk};
    }

    /// With the job's --chunk, or else the largest that fits, or else 1.
    [[nodiscard]] InferencePlans choose() const {
        if (const std::optional<Index> chunk = job_->options().chunk) {
            return with_chunk(std::min(*chunk, shape_.prompt));
        }
        InferencePlans least = with_chunk(1);
        if (!least.report.fits()) {
            least.report.smallest_bytes = least.report.needed_bytes();
            return least;
        }
        InferencePlans whole = with_chunk(shape_.prompt);
        return whole.report.fits() ? whole : search(std::move(least), std::move(whole));
    }

private:
    [[nodiscard]] PlanPtr compile_chunk(Index chunk) const {
        Policy policy = job_->policy();
        policy.keeps_twins = true; // There are no masters to cast them from.
        const auto build = [&] {
            return build_decoder_chunk(job_->model().config(), shape_.batch, chunk, shape_.context);
        };
        return job_->compile_graph(build, {.policy = policy});
    }

    /// Memory is nearly linear in the chunk, so interpolation ends in a few tries. Bisection bounds the rest.
    [[nodiscard]] InferencePlans search(InferencePlans fitting, InferencePlans excessive) const {
        constexpr Index interpolations = 6;
        for (Index tries = 0; excessive.chunk - fitting.chunk > 1; ++tries) {
            const Index gap = excessive.chunk - fitting.chunk;
            const auto room = static_cast<double>(budget_ - fitting.report.needed_bytes());
            const auto rise = static_cast<double>(excessive.report.needed_bytes() - fitting.report.needed_bytes());
            const auto step =
                static_cast<Index>(static_cast<double>(gap) * (tries < interpolations ? room / rise : 0.5));
            InferencePlans tried = with_chunk(fitting.chunk + std::clamp<Index>(step, 1, gap - 1));
            InferencePlans& bound = tried.report.fits() ? fitting : excessive;
            bound = std::move(tried);
        }
        return fitting;
    }

    Job* job_;
    InferenceShape shape_;
    PlanPtr decode_;
    Index budget_;
};

/// The first chunk is padded, and padding costs what tokens do. So the passes share the prompt evenly.
InferencePlans fitting_plans(Job& job, const InferenceShape& shape) {
    const InferencePlanner planner(job, shape, job.budget());
    InferencePlans largest = planner.choose();
    require_inference_fit(largest.report, job.model().config_path());
    const Index even = ceil_div(shape.prompt, ceil_div(shape.prompt, largest.chunk));
    if (job.options().chunk || even == largest.chunk) {
        return largest;
    }
    InferencePlans evened = planner.with_chunk(even);
    return evened.report.fits() ? evened : largest;
}

} // namespace

InferencePlans prepare_inference(Job& job, const InferenceShape& shape) {
    InferencePlans chosen = fitting_plans(job, shape);
    if (job.bind_weights()) {
        chosen = fitting_plans(job, shape);
    }
    job.check_policy(*chosen.report.plan);
    release_free_memory();
    return chosen;
}

PlanReport plan_inference(Job& job, Index budget) {
    const Index tokens = job.options().seq.value_or(0);
    return InferencePlanner(job, {job.options().batch, tokens, tokens}, budget).choose().report;
}

void require_inference_fit(const PlanReport& report, const fs::path& config) {
    if (report.fits()) {
        return;
    }
    const auto size = [&](Arena arena) { return format_bytes(report.plan->arenas[arena].bytes); };
    const Index chunk = report.options.chunk.value_or(1);
    throw unmet(
        "{}: generating does not fit in {}memory: with a chunk of {} it needs {} (predicted: weights {}, "
        "kv_cache {}, activations {}, the rest {}), and {} {}. {}Fewer tokens shrink the cache, and --policy bf16-lean "
        "takes half of what fp32 does",
        config.string(), report.device_bytes > 0 ? "the card's " : "", chunk, format_bytes(report.needed_bytes()),
        size(Arena::Weights), size(Arena::KvCache), size(Arena::Activations),
        format_bytes(report.needed_bytes() - report.plan->total_bytes()),
        report.budget_bytes == report.options.budget ? "the budget is" : "the available memory is",
        format_bytes(report.budget_bytes), chunk > 1 ? "Without --chunk, the largest that fits is taken. " : "");
}

} // namespace vernier
