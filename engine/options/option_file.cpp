// Options as files: a config file, a run.json or a project.

#include "engine/core/strings.h"
#include "engine/data/data_names.h"
#include "engine/formats/format_version.h"
#include "engine/formats/gpu_file.h"
#include "engine/formats/limits.h"
#include "engine/formats/policy_file.h"
#include "engine/formats/run_layout.h"
#include "engine/formats/text.h"
#include "engine/formats/tuning_file.h"
#include "engine/formats/yaml.h"
#include "engine/options/option_table.h"
#include "engine/options/project.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr Index run_version = 1;

enum class FileKind : std::uint8_t { Config, Run, Project };

/// One from a later release may mean something else.
FileKind kind_of(const JsonView& root) {
    const std::string format = root["format"].text_or(std::string(run_format));
    if (format != run_format && format != project_format) {
        throw root["format"].unexpected(fmt::format("{} or {}", run_format, project_format));
    }
    if (format == project_format) {
        refuse_newer_version(root["version"], project_version, "project");
        return FileKind::Project;
    }
    if (root["version"]) {
        refuse_newer_version(root["version"], run_version);
    }
    return root["format"].exists() ? FileKind::Run : FileKind::Config;
}

/// A project names what lies beside it from its own folder.
void anchor_paths(RunOptions& options, const fs::path& project) {
    const auto anchored = [&](const std::string& text) {
        return text.starts_with("./") || text.starts_with("../")
                   ? absolute_path(absolute_path(project).parent_path() / text).string()
                   : text;
    };
    for (const OptionSpec& spec : option_table()) {
        if (const std::string text = spec.text(options);
            spec.may_name_a_path() && with_each_path(text, anchored) != text) {
            spec.set(options, with_each_path(text, anchored));
        }
    }
}

/// A run that the first release began goes on as that release would have taken it.
void supply_first_release(RunOptions& options, const OptionGroups& groups) {
    if (option_spec("keep").is_in(groups)) {
        options.keep = "last";
        options.val_split = "random";
    }
    if (options.seq) {
        options.date = "2024-07-26";
    }
}

/// As a flag would have it.
std::string list_text(const OptionSpec& spec, const JsonView& list) {
    std::vector<std::string> items;
    for (const JsonView& item : list.items()) {
        const bool is_number = item && item.raw().is_number() && spec.is_list();
        items.push_back(is_number ? item.dump() : item.text());
        if (spec.is_list() && items.back().find(',') != std::string::npos) {
            throw item.unexpected("an item with no comma");
        }
    }
    return spec.is_list() ? fmt::to_string(fmt::join(items, ",")) : data_option(items);
}

JsonDocument load_options(const fs::path& path) {
    const std::string extension = lowercase(path.extension().string());
    return extension == ".yaml" || extension == ".yml" ? parse_yaml(read_text(path, limits::yaml_file), path)
                                                       : JsonDocument::load(path);
}

void read_member(RunOptions& options, const OptionSpec& spec, const JsonView& value) {
    if (spec.key == "policy" && value.is_object()) {
        options.policy = policy_source(read_policy(value));
        return;
    }
    if (spec.key == "target" && value.is_object()) {
        options.target = read_gpu(value);
        return;
    }
    if (spec.key == "tuning" && value.is_object()) {
        options.tuning = tuning_source(read_tuning(value));
        return;
    }
    if (spec.key == "template_var" && value.is_object()) {
        spec.set(options, to_text(value.raw()));
        return;
    }
    if (value.is_array() && (spec.is_list() || spec.key == "data")) {
        spec.set(options, list_text(spec, value));
        return;
    }
    if (value.is_array() || value.is_object() ||
        ((std::holds_alternative<std::string RunOptions::*>(spec.member) || spec.may_name_a_path()) &&
         !value.is_text())) {
        throw value.unexpected(
            fmt::format("a value for {}{}", spec.flag(),
                        spec.key == "user" || spec.key == "assistant" || spec.key == "subset" ? ", in quotes" : ""));
    }
    std::string text = value.is_text() ? value.text() : value.dump();
    if (!value.is_text() && text.ends_with(".0")) {
        text.resize(text.size() - 2); // JSON has one kind of number, so 1e3 is a whole one.
    }
    try {
        spec.set(options, text);
    } catch (const Error& error) {
        throw value.error(error.what());
    }
}

} // namespace

RunOptions read_options(const fs::path& path, const OptionGroups& groups) {
    const JsonDocument document = load_options(path);
    const FileKind kind = kind_of(document.root());
    RunOptions options;
    if (kind == FileKind::Run && option_spec("tuning").is_in(groups)) {
        options.tuning = "off"; // Unless it says otherwise, a run was not tuned.
    }
    for (const auto& [key, value] : document.root().members()) {
        if (key == "format" || key == "version") {
            continue;
        }
        const OptionSpec* spec = find_option_spec(std::string(key));
        if (spec == nullptr || (!spec->is_in(groups) && kind == FileKind::Config)) {
            throw value.error(spec == nullptr ? "there is no such option" : "this command does not take that option");
        }
        if (key != spec->key && document.root()[spec->key].exists()) {
            throw value.error(fmt::format("{} is given too", spec->key));
        }
        if (value && spec->is_in(groups)) {
            read_member(options, *spec, value);
        }
    }
    if (kind == FileKind::Run && !document.root()["keep"].exists()) {
        supply_first_release(options, groups);
    }
    if (kind == FileKind::Project) {
        anchor_paths(options, path);
    }
    return options;
}

RunOptions read_run_options(const fs::path& path) {
    return read_options(path, run_groups());
}

std::string run_options_text(const RunOptions& options) {
    Json file{{"format", run_format}, {"version", run_version}};
    for (const OptionSpec& spec : option_table()) {
        if (spec.is_in(run_groups())) {
            file[std::string(spec.key)] = spec.json(options);
        }
    }
    return to_text(file, 2) + "\n";
}

} // namespace vernier
