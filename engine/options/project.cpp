#include "engine/options/project.h"

#include "engine/data/data_names.h"
#include "engine/formats/format_version.h"
#include "engine/formats/json.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

namespace vernier {
namespace {

/// What lies in the project's folder is named from there, so that the folder can be moved.
std::string as_stored(const std::string& value, const OptionSpec& spec, const fs::path& folder) {
    const bool may_be_a_name =
        spec.key == "model" || spec.key == "policy" || spec.key == "tuning" || spec.key == "target";
    if (value.empty() || value == spec.text({}) || (may_be_a_name && !path_exists(value))) {
        return value;
    }
    const fs::path whole = absolute_path(value);
    const fs::path within = whole.lexically_relative(folder);
    return within.empty() || *within.begin() == ".." ? whole.string() : "./" + within.string();
}

std::string quoted(const std::string& word) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("-_./:=,+@").find(static_cast<char>(c)) != std::string::npos;
    };
    if (std::ranges::all_of(word, is_plain)) {
        return word;
    }
    std::string text = "'";
    for (const char c : word) {
        text += c == '\'' ? "'\\''" : std::string(1, c);
    }
    return text + "'";
}

} // namespace

bool is_project(const fs::path& path) {
    return has_format(path, project_format);
}

RunOptions load_project(const fs::path& path) {
    if (const JsonDocument document = JsonDocument::load(path);
        document.root()["format"].text_or("") != project_format) {
        throw document.root()["format"].unexpected(project_format);
    }
    RunOptions options = read_run_options(path);
    try {
        if (!is_automatic(options.policy)) {
            load_policy(
                options.policy); // The other files are read by jobs, which can fail. This one fills the editors.
        }
    } catch (const Error& error) {
        throw error.at(path.string());
    }
    return options;
}

void save_project(const fs::path& path, const RunOptions& options) {
    require_replaceable(path, project_format, project_version, "project");
    RunOptions stored = options;
    for (const OptionSpec& spec : option_table()) {
        if (spec.may_name_a_path()) {
            spec.set(stored, with_each_path(spec.text(options), [&](const std::string& name) {
                         return as_stored(name, spec, absolute_path(path).parent_path());
                     }));
        }
    }
    Json file = Json::parse(run_options_text(stored));
    file.update({{"format", project_format}, {"version", project_version}});
    write_file(path, to_text(file, 2) + "\n");
}

std::vector<std::string> command_arguments(const RunOptions& options) {
    const bool plans = !options.target.empty();
    std::vector<std::string> words{plans ? "plan" : "train"};
    if (!options.model.empty()) {
        words.push_back(options.model.starts_with('-') ? "./" + options.model : options.model);
    }
    for (const OptionSpec& spec : option_table()) {
        const std::string text = spec.text(options);
        if (!spec.is_in(run_groups()) || text == spec.text({}) || spec.key == "model" || (plans && spec.key == "out")) {
            continue;
        }
        if (spec.is_switch()) {
            words.push_back(spec.flag());
        } else if (text.starts_with('-')) { // Apart, it would be taken for a flag.
            words.push_back(spec.flag() + "=" + text);
        } else {
            words.insert(words.end(), {spec.flag(), text});
        }
    }
    return words;
}

std::string command_line(const RunOptions& options) {
    std::string line = "vernier";
    for (const std::string& word : command_arguments(options)) {
        line += ' ' + quoted(word);
    }
    return line;
}

} // namespace vernier
