#pragma once

#include "engine/core/monitor.h"
#include "engine/options/option_table.h"

namespace vernier {

/// With the default for each option outside the groups.
RunOptions only(const RunOptions& options, const OptionGroups& groups);
/// Throws an Error if an option outside the groups is set, and says that it applies only with what it `needs`.
void require_only(const RunOptions& options, const OptionGroups& groups, std::string_view needs);
/// Whether it only says what data is read, or how, and so does not shape a plan.
bool is_for_reading(const OptionSpec& spec);
/// Whether it decides which parameters are trained beside the model's own, or added to them.
bool shapes_adapter(const OptionSpec& spec);
/// Whether only some objectives take it.
bool shapes_objective(const OptionSpec& spec);
/// Whether only a language model has a use for it.
bool is_for_text(const OptionSpec& spec);
/// For a job that makes a run's plan again, and reads nothing.
RunOptions without_data(RunOptions options);
/// If the model is a run, with its --system and --date in place of those that are not given.
RunOptions with_runs_chat(RunOptions options);
/// If the model is a run of adapters on weights in blocks, with those blocks, unless other types are asked for.
RunOptions with_runs_blocks(RunOptions options, Monitor& monitor);

} // namespace vernier
