#pragma once

#include "engine/core/monitor.h"
#include "engine/results/plan_report.h"
#include "engine/tools/generation/generation_request.h"

#include <functional>

namespace vernier {

struct Generation {
    enum class End : std::uint8_t { Length, StopId, Stopped };

    std::vector<TokenId> ids;        ///< The new ones, with the stop id if there was one.
    std::optional<std::string> text; ///< Absent without a tokenizer.
    End end = End::Length;
    Index prompt_tokens = 0;
    double prefill_seconds = 0; ///< Until the first new token.
    double decode_seconds = 0;  ///< From then on.
    PlanReport report;

    /// Empty with fewer than two new tokens.
    [[nodiscard]] std::optional<double> tokens_per_second() const;
};

/// Takes the output as it comes: whole characters, or without a tokenizer the ids, as "1,2,3".
using OutputSink = std::function<void(std::string_view)>;

/// Picks the tokens that continue a request's prompt, adds them to a result, and hands on their text. Its arguments
/// must outlive it.
class Continuation {
public:
    /// The time that the prompt takes counts from here.
    Continuation(const GenerationRequest& request, const Sampling& sampling, Generation& result,
                 const OutputSink& write);

    /// Returns the token that it has picked, unless that ends the generation.
    std::optional<TokenId> add(std::span<const float> logits, const Monitor& monitor);

private:
    void give(const std::string& piece);

    const GenerationRequest* request_;
    Sampling sampling_;
    Generation* result_;
    const OutputSink* write_;
    std::optional<TokenPicker> picker_;
    std::optional<TextStream> stream_;
    Stopwatch stopwatch_;
};

/// Continues the options' prompt. The model may be a run's folder. A request to stop keeps the tokens so far.
Generation generate(RunOptions options, Monitor& monitor, const OutputSink& write);

} // namespace vernier
