#pragma once

#include "engine/core/monitor.h"
#include "engine/io/json.h"

#include <variant>

namespace vernier {

/// All measured.
struct StepEvent {
    Index step = 0;       ///< From 1.
    double loss = 0;      ///< The mean over the step's targets, before the update.
    double grad_norm = 0; ///< Before clipping.
    double lr = 0;
    Index tokens = 0; ///< The step's targets.
    double seconds = 0;
    bool skipped = false; ///< It had no targets, so nothing was updated.
};

/// The loss on the held-out rows after `step` steps.
struct EvalEvent {
    Index step = 0;
    double loss = 0;
    Index tokens = 0;
};

using RunEvent = std::variant<StepEvent, EvalEvent>;

/// A line of events.jsonl, without its end.
std::string to_line(const RunEvent& event);
/// Empty for a type of event that this release does not know.
std::optional<RunEvent> read_event(const JsonView& line);

} // namespace vernier
