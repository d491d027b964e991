#pragma once

#include "engine/formats/json.h"
#include "engine/options/options.h"

#include <map>
#include <variant>

namespace vernier {

/// Which commands take an option. A command takes a set of groups, some of which bring others with them.
enum class OptionGroup : std::uint8_t {
    Model,
    Device, ///< With Threads.
    Seed,
    Job,      ///< With Plan and Data.
    Training, ///< With Saving and TrainingData.
    Out,
    Search,
    Parity,
    Target,
    Prefill,
    Generation, ///< With Sampling.
    Threads,
    Plan, ///< With Adapter.
    Data, ///< With Text.
    Text,
    Adapter,
    Saving,
    Calibration,
    Tuning,
    TimeLimit,
    TrainingData,
    Sampling, ///< With Plan, Text and Length.
    Scoring,  ///< With Length.
    Length,
};
using OptionGroups = std::vector<OptionGroup>;

/// One option, for the command line, config files, run.json and the workbench alike.
struct OptionSpec {
    using Member =
        std::variant<std::string RunOptions::*, bool RunOptions::*, Index RunOptions::*, double RunOptions::*,
                     std::optional<Index> RunOptions::*, std::optional<double> RunOptions::*,
                     Named<Policy> RunOptions::*, Named<Gpu> RunOptions::*, Named<Tuning> RunOptions::*>;

    struct Range {
        double least = 0;
        double most = 1e9;
        bool excludes_most = false;
        bool is_size = false; ///< Bytes, which may carry a unit.
    };

    std::string_view key; ///< As in JSON. Its flag has dashes for the underscores.
    Member member;
    OptionGroup group;
    std::string_view help;
    Range range;
    std::vector<std::string_view> choices;
    /// A config file's value for this option lapses if a flag changes that one.
    std::string_view goes_with;

    [[nodiscard]] std::string flag() const;
    [[nodiscard]] bool is_switch() const { return std::holds_alternative<bool RunOptions::*>(member); }
    [[nodiscard]] bool is_in(const OptionGroups& groups) const;
    /// Some of those also take a name, like that of a preset or of a model on the hub.
    [[nodiscard]] bool may_name_a_path() const;
    /// Whether its value is a list with commas, which a config file may also give as an array.
    [[nodiscard]] bool is_list() const;
    /// Null if it is not set.
    [[nodiscard]] Json json(const RunOptions& options) const;
    /// Empty if it is not set.
    [[nodiscard]] std::string text(const RunOptions& options) const;
    /// Throws an Error, which gives the cause and leaves the place to the caller, if this is no value for it.
    void set(RunOptions& options, std::string_view typed) const;
    void copy(const RunOptions& from, RunOptions& to) const;
};

std::span<const OptionSpec> option_table();
/// What a run.json holds, and a project.
OptionGroups run_groups();
/// Null if there is none. The key may have dashes for its underscores.
const OptionSpec* find_option_spec(std::string key);
/// The option must exist.
const OptionSpec& option_spec(std::string_view key);

/// Sets options from the text that a user typed, by key. Throws an Error that names the flag and the cause.
void apply_flags(RunOptions& options, const std::map<std::string, std::string>& flags);

// These are in option_file.cpp.

/// Reads a config file, a run.json or a project. An option outside `groups` is refused, except from the last two, which
/// hold them all.
RunOptions read_options(const fs::path& path, const OptionGroups& groups);
/// Reads all of a run.json.
RunOptions read_run_options(const fs::path& path);
/// The text of a run.json.
std::string run_options_text(const RunOptions& options);

} // namespace vernier
