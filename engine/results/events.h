#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/json.h"
#include "engine/graph/graph.h"
#include "engine/precision/policy.h"
#include "engine/results/metrics.h"

#include <variant>

namespace vernier {

/// All measured.
struct StepEvent {
    /// Why nothing was updated.
    enum class Skip : std::uint8_t { No, NoTargets, NonFinite, Outlier };

    Index step = 0;       ///< From 1.
    double loss = 0;      ///< The mean over the step's targets or preferences, before the update.
    double grad_norm = 0; ///< Unscaled, before clipping.
    double lr = 0;
    Index tokens = 0; ///< The step's targets.
    double seconds = 0;
    double loss_scale = 1; ///< That this step used.
    Skip skip = Skip::No;
    bool outlier = false;
    Index all_tokens = 0;         ///< That the step processed, with or without a target.
    std::optional<bool> emulated; ///< See Plan::is_emulated(). A log may not say.
    Metrics metrics;

    [[nodiscard]] bool skipped() const { return skip != Skip::No; }
};

/// The loss on the validation rows after `step` steps.
struct EvalEvent {
    Index step = 0;
    double loss = 0;
    Index tokens = 0;
    Metrics metrics;
};

/// Where a run stopped being finite, and what to do about it.
struct NonFiniteEvent {
    Index step = 0;
    std::string tensor; ///< The first that was not finite.
    Phase phase = Phase::Forward;
    DType dtype = DType::F32;
    std::vector<Index> rows; ///< Of the data, from 1.
    std::string cause;
    std::string advice;
    std::optional<Policy> fix; ///< Under which a replay of the step was finite.
};

using RunEvent = std::variant<StepEvent, EvalEvent, NonFiniteEvent>;

/// The tensor, the phase, the rows and the cause, in a few sentences.
std::string describe(const NonFiniteEvent& diagnosis);

/// A line of events.jsonl, without its end.
std::string to_line(const RunEvent& event);
/// Empty for a type of event that this release does not know.
std::optional<RunEvent> read_event(const JsonView& line);

} // namespace vernier
