#include "engine/tools/generation/generate.h"

#include "engine/options/option_subsets.h"
#include "engine/tools/generation/generation_request.h"
#include "engine/tools/generation/generator.h"
#include "engine/tools/generation/inference_plan.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// Adds tokens to a result, and hands on their text.
class Transcript {
public:
    Transcript(const GenerationRequest& request, Generation& result, const OutputSink& write)
        : result_(&result), write_(&write) {
        result.ids.reserve(request.max_new);
        if (request.detokenizer) {
            stream_.emplace(*request.detokenizer, request.prompt);
        }
    }

    void add(TokenId id) {
        result_->ids.push_back(id);
        give(stream_ ? stream_->add(id) : fmt::format("{}{}", result_->ids.size() > 1 ? "," : "", id));
    }

    void finish() {
        if (stream_) {
            give(stream_->flush());
            result_->text = given_;
        }
    }

private:
    void give(const std::string& piece) {
        if (!piece.empty()) {
            given_ += piece;
            (*write_)(piece);
        }
    }

    Generation* result_;
    const OutputSink* write_;
    std::optional<TextStream> stream_;
    std::string given_;
};

void require_finite(std::span<const float> logits, Index step, const PlanReport& report) {
    if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); })) {
        throw unmet(
            "{}: the logits of new token {} are not finite under {}; `vernier eval` names the first tensor that "
            "overflows",
            report.options.model, step + 1, report.describe_policy());
    }
}

void continue_prompt(const GenerationRequest& request, Generator& generator, Generation& result, Monitor& monitor,
                     const OutputSink& write) {
    Transcript transcript(request, result, write);
    const Stopwatch prefilling;
    std::span<const float> logits = generator.start(request.prompt, monitor);
    result.prefill_seconds = prefilling.seconds();

    TokenPicker picker(request.sampling, std::ssize(logits), request.prompt);
    const Stopwatch decoding;
    for (Index step = 0; step < request.max_new && result.end == Generation::End::Length; ++step) {
        if (step > 0) {
            logits = generator.append(result.ids.back());
        }
        require_finite(logits, step, result.report);
        transcript.add(picker.pick(logits, step));
        if (std::ranges::count(request.stop_ids, result.ids.back()) > 0) {
            result.end = Generation::End::StopId;
        } else if (monitor.stop_requested()) {
            result.end = Generation::End::Stopped;
        }
    }
    result.decode_seconds = decoding.seconds();
    transcript.finish();
}

} // namespace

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
    continue_prompt(request, generator, result, monitor, write);
    return result;
}

} // namespace vernier
