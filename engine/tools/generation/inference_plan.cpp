#include "engine/tools/generation/inference_plan.h"

#include "engine/compile/compile.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/models/language_model.h"
#include "engine/models/open_model.h"
#include "engine/planner/fitting.h"
#include "engine/train/open_workload.h"

#include <algorithm>

namespace vernier {
namespace {

/// What the host keeps for each token of the vocabulary: its logit, its place among the candidates, and its spelling.
constexpr Index host_bytes_per_token = 80;

class InferencePlanner {
public:
    InferencePlanner(const Planner& planner, const InferenceShape& shape, Index budget)
        : planner_(&planner),
          model_(&language_model(*planner.workload().model).config()),
          shape_(shape),
          decode_(compile_chunk(1)),
          budget_(budget) {}

    [[nodiscard]] PlanSet with_chunk(Index chunk) const {
        const std::vector<PlanPtr> plans =
            chunk == 1 ? std::vector{decode_} : std::vector{compile_chunk(chunk), decode_};
        PlanSet set = planner_->gather(plans, std::vector(plans.size(), BatchShape{shape_.batch, chunk}));
        PlanReport& report = set.report;
        report.options.batch = shape_.batch;
        report.options.seq = shape_.context;
        report.options.chunk = chunk;
        report.process_bytes += host_bytes_per_token * model_->vocabulary_size;
        report.budget_bytes = budget_;
        return set;
    }

    /// With --chunk, or else the largest that fits, or else 1.
    [[nodiscard]] PlanSet choose() const {
        if (const std::optional<Index> chunk = planner_->workload().config.recorded.chunk) {
            return with_chunk(std::min(*chunk, shape_.prompt));
        }
        PlanSet least = with_chunk(1);
        if (!least.report.fits()) {
            least.report.smallest_bytes = least.report.needed_bytes();
            return least;
        }
        PlanSet whole = with_chunk(shape_.prompt);
        return whole.report.fits() ? whole : search(std::move(least), std::move(whole));
    }

private:
    [[nodiscard]] PlanPtr compile_chunk(Index chunk) const {
        return planner_->compile_graph([&] {
            return build_logits(
                       *model_,
                       {.purpose = Purpose::Generate, .shape = {shape_.batch, chunk}, .context = shape_.context})
                .graph;
        });
    }

    /// Memory is nearly linear in the chunk, so interpolation ends in a few tries. Bisection bounds the rest.
    [[nodiscard]] PlanSet search(PlanSet fitting, PlanSet excessive) const {
        constexpr Index interpolations = 6;
        for (Index tries = 0; excessive.report.shape.row_tokens - fitting.report.shape.row_tokens > 1; ++tries) {
            const Index gap = excessive.report.shape.row_tokens - fitting.report.shape.row_tokens;
            const auto room = static_cast<double>(budget_ - fitting.report.needed_bytes());
            const auto rise = static_cast<double>(excessive.report.needed_bytes() - fitting.report.needed_bytes());
            const auto step =
                static_cast<Index>(static_cast<double>(gap) * (tries < interpolations ? room / rise : 0.5));
            PlanSet tried = with_chunk(fitting.report.shape.row_tokens + std::clamp<Index>(step, 1, gap - 1));
            PlanSet& bound = tried.report.fits() ? fitting : excessive;
            bound = std::move(tried);
        }
        return fitting;
    }

    const Planner* planner_;
    const DecoderConfig* model_;
    InferenceShape shape_;
    PlanPtr decode_;
    Index budget_;
};

/// The first chunk is padded, and padding costs what tokens do. So the passes share the prompt evenly.
PlanSet fitting_chunks(const Planner& how, const InferenceShape& shape, const Monitor& monitor) {
    const Workload& workload = how.workload();
    const Index budget = workload.config.device.memory();
    const InferencePlanner planner(how, shape, budget);
    PlanSet largest = planner.choose();
    if (!largest.report.fits()) {
        const SizeOf size_of = [&](const Planner& other) {
            return InferencePlanner(other, shape, budget).choose().report.needed_bytes();
        };
        largest.report.suggestions = suggest_changes(workload, budget, size_of, monitor);
    }
    require_inference_fit(largest.report, workload.model->config_path());
    const Index even = ceil_div(shape.prompt, ceil_div(shape.prompt, largest.report.shape.row_tokens));
    if (workload.config.recorded.chunk || even == largest.report.shape.row_tokens) {
        return largest;
    }
    PlanSet evened = planner.with_chunk(even);
    return evened.report.fits() ? evened : largest;
}

PlanSet batch_plans(const Planner& planner, Index sequences, Index context, Index chunk) {
    const DecoderConfig& model = language_model(*planner.workload().model).config();
    const std::vector<BatchShape> shapes{{sequences, 1, chunk}, {1, 1}};
    std::vector<PlanPtr> plans;
    plans.reserve(shapes.size());
    for (const BatchShape& shape : shapes) {
        plans.push_back(planner.compile_graph([&] {
            return build_logits(
                       model,
                       {.purpose = Purpose::Generate, .shape = shape, .context = context, .sequences = sequences})
                .graph;
        }));
    }
    PlanSet set = planner.gather(plans, shapes);
    set.report.options.chunk = chunk;
    // The host also has each sequence's logits.
    set.report.process_bytes += (host_bytes_per_token + sequences * size_of(DType::F32)) * model.vocabulary_size;
    return set;
}

/// Halves the sequences and the tokens of a step until they fit.
PlanSet fitting_batches(const Planner& planner, Index sequences, Index context) {
    constexpr Index ample_chunk = 256;
    constexpr Index least_chunk = 2;
    Index chunk = std::max(std::min(ample_chunk, sequences * context), sequences + 1);
    PlanSet set = batch_plans(planner, sequences, context, chunk);
    while (!set.report.fits() && chunk > least_chunk) {
        sequences = ceil_div(sequences, 2);
        chunk = std::max(chunk / 2, sequences + 1);
        set = batch_plans(planner, sequences, context, chunk);
    }
    require_inference_fit(set.report, planner.workload().model->config_path());
    return set;
}

PlanSet with_weights(const Workload& workload, Monitor& monitor, const std::function<PlanSet(const Planner&)>& fit) {
    const Planner planner(workload, monitor);
    PlanSet chosen = fit(planner);
    if (bind_weights(workload, monitor)) {
        chosen = fit(planner);
    }
    planner.check_policy(*chosen.report.plan, monitor);
    release_free_memory();
    return chosen;
}

} // namespace

PlanSet prepare_inference(const Workload& workload, const InferenceShape& shape, Monitor& monitor) {
    return with_weights(workload, monitor,
                        [&](const Planner& planner) { return fitting_chunks(planner, shape, monitor); });
}

Index fitting_context(const Workload& workload, Index most, Monitor& monitor) {
    constexpr Index least = 256;
    const Planner planner(workload, monitor);
    Index context = most;
    while (context / 2 >= least && !batch_plans(planner, 1, context, 2).report.fits()) {
        context /= 2;
    }
    return context;
}

PlanSet prepare_batches(const Workload& workload, Index sequences, Index context, Monitor& monitor) {
    return with_weights(workload, monitor,
                        [&](const Planner& planner) { return fitting_batches(planner, sequences, context); });
}

PlanReport plan_inference(const Planner& planner, Index budget) {
    const Index tokens = planner.batch.row_tokens;
    return InferencePlanner(planner, {planner.batch.rows, tokens, tokens}, budget).choose().report;
}

void require_inference_fit(const PlanReport& report, const fs::path& config) {
    if (report.fits()) {
        return;
    }
    const auto size = [&](Arena arena) { return format_bytes(report.plan->arenas[arena].bytes); };
    const Index chunk = report.options.chunk.value_or(1);
    throw unmet("{}: generating does not fit in {}memory: with a chunk of {} it needs {} (predicted: weights {}, "
                "kv_cache {}, activations {}, the rest {}), and {} {}. {}Fewer tokens shrink the cache. {}",
                config.string(), report.device_bytes > 0 ? "the GPU's " : "", chunk,
                format_bytes(report.needed_bytes()), size(Arena::Weights), size(Arena::KvCache),
                size(Arena::Activations), format_bytes(report.needed_bytes() - report.plan->total_bytes()),
                report.budget_bytes == report.options.budget ? "the budget is" : "the available memory is",
                format_bytes(report.budget_bytes),
                chunk > 1 && !report.shape.is_ragged() ? "Without --chunk, the largest that fits is taken. " : "",
                report.describe_suggestions());
}

} // namespace vernier
