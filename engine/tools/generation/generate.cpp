#include "engine/tools/generation/generate.h"

#include "engine/options/option_subsets.h"
#include "engine/tools/generation/batcher.h"
#include "engine/tools/generation/generator.h"
#include "engine/tools/generation/inference_plan.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"

#include <algorithm>

namespace vernier {

Continuation::Continuation(const GenerationRequest& request, const Sampling& sampling, Generation& result,
                           const OutputSink& write)
    : request_(&request), sampling_(sampling), result_(&result), write_(&write) {
    if (request.detokenizer) {
        stream_.emplace(*request.detokenizer, request.prompt);
        result.text = "";
    }
}

std::optional<TokenId> Continuation::add(std::span<const float> logits, const Monitor& monitor) {
    std::vector<TokenId>& ids = result_->ids;
    if (!picker_) {
        result_->prefill_seconds = stopwatch_.seconds();
        picker_.emplace(sampling_, std::ssize(logits), request_->prompt);
    }
    const TokenId id = ids.emplace_back(picker_->pick(logits, std::ssize(ids)));
    give(stream_ ? stream_->add(id) : fmt::format("{}{}", ids.size() > 1 ? "," : "", id));
    result_->decode_seconds = stopwatch_.seconds() - result_->prefill_seconds;
    if (std::ranges::count(request_->stop_ids, id) > 0) {
        result_->end = Generation::End::StopId;
    } else if (monitor.stop_requested()) {
        result_->end = Generation::End::Stopped;
    } else if (std::ssize(ids) < request_->max_new) {
        return id;
    }
    give(stream_ ? stream_->flush() : "");
    return std::nullopt;
}

void Continuation::give(const std::string& piece) {
    if (result_->text) {
        *result_->text += piece;
    }
    if (!piece.empty()) {
        (*write_)(piece);
    }
}

std::optional<double> Generation::tokens_per_second() const {
    return ids.size() > 1 ? std::optional(static_cast<double>(ids.size() - 1) / decode_seconds) : std::nullopt;
}

Generation generate(RunOptions options, Monitor& monitor, const OutputSink& write) {
    options.data.clear();
    const Workload workload = open_workload(with_runs_blocks(options, monitor), monitor);
    const GenerationRequest request = read_request(options, *workload.model, monitor);
    const PlanSet chosen = prepare_inference(workload, {1, request.context, std::ssize(request.prompt)}, monitor);
    LoadedModel loaded(workload, chosen, monitor);
    Generator generator(loaded[0], loaded[std::ssize(chosen.plans) - 1], request.context);
    Generation result{.prompt_tokens = std::ssize(request.prompt), .report = chosen.report};
    Continuation continuation(request, request.sampling, result, write);
    for (std::span<const float> logits = generator.start(request.prompt, monitor); request.max_new > 0;) {
        require_finite_logits(logits, fmt::format("new token {}", result.ids.size() + 1), result.report);
        const std::optional<TokenId> id = continuation.add(logits, monitor);
        if (!id) {
            break;
        }
        logits = generator.append(*id);
    }
    return result;
}

} // namespace vernier
