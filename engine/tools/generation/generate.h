#pragma once

#include "engine/core/monitor.h"
#include "engine/results/plan_report.h"
#include "engine/text/tokenizer/bpe.h"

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

/// Continues the options' prompt. The model may be a run's folder. A request to stop keeps the tokens so far.
Generation generate(RunOptions options, Monitor& monitor, const OutputSink& write);

} // namespace vernier
