#pragma once

#include "engine/cost/calibration.h"
#include "engine/formats/json.h"
#include "engine/results/plan_report.h"

namespace vernier {

/// The launches of one op or one module in a step, with like layers and all micro-batches summed.
struct ProfileRow {
    enum class Limit : std::uint8_t { Unknown, Compute, Memory, Launch };

    std::string module; ///< "transformer.h.*.mlp.c_fc"
    std::string op;     ///< Empty in a module's row, which sums its ops of every phase.
    Phase phase = Phase::Forward;
    bool recomputed = false;
    bool emulated = false; ///< See Plan::is_emulated().
    Index launches = 0;
    Cost cost;                      ///< Counted from shapes.
    double seconds = 0;             ///< Measured.
    double roof_seconds = 0;        ///< Predicted: what it would take at its roofs.
    double recoverable_seconds = 0; ///< The time above that.
    Limit limit = Limit::Unknown;   ///< The roof that accounts for most of `roof_seconds`.
    std::string level;              ///< Its name, if it is a level of memory.

    /// What tells it from the other rows of its profile.
    [[nodiscard]] auto identity() const { return std::tuple(module, op, phase, recomputed); }
    /// "transformer.h.*.mlp.c_fc:fused_matmul"
    [[nodiscard]] std::string name() const;
    /// "compute", "launch" or the level. Empty if no roof is constrained.
    [[nodiscard]] std::string limit_name() const;
};

/// One kernel of a step, in seconds from the step's start.
struct Launch {
    Index step = 0; ///< Of the plan.
    double start = 0;
    double end = 0;
};

/// Where the time of a training step goes. Plain values, safe to hand to another thread.
struct Profile {
    PlanReport report;
    Calibration calibration;
    Index repeats = 0;
    Index micro_batches = 0;
    Index targets = 0;
    Load load; ///< Of the rows that were timed.

    double step_seconds = 0;       ///< Measured, with no timing of ops.
    std::optional<double> spread;  ///< Between the quartiles of those steps, as a share of that, if there are enough.
    double timed_step_seconds = 0; ///< Measured, with it. The ops and what lies between them add up to this.
    double between_seconds = 0;    ///< Feeding the rows, clearing the gradients and reading the loss.
    std::optional<double> predicted_step_seconds;
    double useful_flops = 0;   ///< With nothing that is computed a second time.
    std::optional<double> mfu; ///< MFU: the time that those take at the calibrated peaks, over `step_seconds`.

    std::vector<ProfileRow> ops; ///< The most recoverable time first, as are the modules.
    std::vector<ProfileRow> modules;
    std::vector<Launch> trace; ///< Of the median step.
    double trace_seconds = 0;
};

inline constexpr std::string_view trace_format = "vernier-trace";
inline constexpr Index trace_version = 1;

/// What `vernier profile --json` prints.
Json profile_summary(const Profile& profile);
/// The median step in Chrome's trace format, with each op inside its modules and its phase.
std::string trace_text(const Profile& profile);

} // namespace vernier
