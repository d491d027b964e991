#include "engine/data/shards.h"

#include "engine/core/strings.h"
#include "engine/data/data_names.h"
#include "engine/data/records/data_source.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/formats/yaml.h"
#include "engine/hub/hub_repository.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include <fnmatch.h>

namespace vernier {
namespace {

using FileNames = std::vector<std::string>;
/// By the split's name. If no file names one, all are under an empty name.
using Splits = std::map<std::string, FileNames>;

/// A folder, or a data set on the hub.
struct Collection {
    FileNames files; ///< From its root.
    std::function<fs::path(const std::string&)> fetch;
    std::string within; ///< The one file or folder of it that is meant, if not all are.
};

Collection local_collection(const fs::path& folder) {
    Collection all{.fetch = [folder](const std::string& file) { return folder / file; }};
    std::error_code failure;
    for (fs::recursive_directory_iterator entry(folder, failure); !failure && entry != fs::end(entry);
         entry.increment(failure)) {
        if (!is_folder(entry->path())) {
            all.files.push_back(entry->path().lexically_relative(folder));
        }
    }
    return failure ? throw file_error(folder, "list", failure.value()) : all;
}

Collection hub_collection(const std::string& name, Monitor& monitor) {
    const std::string path = name.starts_with(hub_data_prefix) ? trimmed(name.substr(hub_data_prefix.size()), "/") : "";
    const std::size_t end = std::min(path.find('/', path.find('/') + 1), path.size());
    if (!is_hub_name(path.substr(0, end))) {
        throw bad_input("{}: expected a name like {}owner/name", excerpt(name), hub_data_prefix);
    }
    const auto hub = std::make_shared<HubRepository>(path.substr(0, end), monitor, HubRepository::Kind::Dataset);
    const auto fetch = [hub, name](const std::string& file) {
        const std::optional<fs::path> fetched = hub->fetch(file);
        return fetched ? *fetched
                       : throw hub->doubt_about(file).value_or(bad_input("{}: {}", name, hub->explain_absence(file)));
    };
    return {hub->all_files(), fetch, trimmed(path.substr(end), "/")};
}

bool is_data_file(const fs::path& file) {
    constexpr std::array extensions{".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".txt"};
    constexpr std::array others{"config.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json",
                                "state.json",  "readme.txt",        "license.txt"};
    const auto is_hidden = [](const fs::path& part) {
        return std::string_view("._~").find(part.native().front()) != std::string_view::npos;
    };
    return std::ranges::count(extensions, data_extension(file)) > 0 &&
           std::ranges::count(others, lowercase(file.filename().string())) == 0 &&
           std::ranges::none_of(file, is_hidden);
}

/// By a word of its path. Empty if none names a split.
std::string split_named_by(const std::string& file) {
    const std::map<std::string, std::string> splits{
        {"train", "train"},      {"training", "train"}, {"validation", "validation"},
        {"valid", "validation"}, {"dev", "validation"}, {"val", "validation"},
        {"test", "test"},        {"testing", "test"},   {"eval", "test"},
        {"evaluation", "test"}};
    if (const std::size_t shard = file.find("-0");
        file.starts_with("data/") && file.find("-of-") != std::string::npos && shard != std::string::npos) {
        return fs::path(file.substr(0, shard)).filename(); // As push_to_hub() names them.
    }
    std::string word;
    for (const char c : lowercase(file)) {
        if (c >= 'a' && c <= 'z') {
            word += c;
        } else if (const auto found = splits.find(std::exchange(word, {})); found != splits.end()) {
            return found->second;
        }
    }
    return "";
}

Splits splits_by_name(const FileNames& files, const std::string& source, Monitor& monitor) {
    Splits splits;
    for (const std::string& file : files) {
        if (is_data_file(file)) {
            splits[split_named_by(file)].push_back(file);
        }
    }
    if (splits.size() > 1 && splits.contains("")) {
        const auto unnamed = splits.extract("");
        monitor.warn(fmt::format(
            "{}: {} files are not read, since their names have no split, as the others' do; the first is {}", source,
            unnamed.mapped().size(), excerpt(unnamed.mapped().front())));
    }
    return splits;
}

std::vector<JsonView> one_or_many(const JsonView& value) {
    return value.is_array() ? value.items() : std::vector{value};
}

/// A * stays within a folder, unless the pattern has a **.
FileNames files_matching(const FileNames& files, const fs::path& folder, const JsonView& patterns) {
    FileNames found;
    for (const JsonView& each : one_or_many(patterns)) {
        std::string pattern = (folder / each.text()).lexically_normal();
        const int flags = pattern.find("**") == std::string::npos ? FNM_PATHNAME : 0;
        if (const std::size_t any = pattern.find("**/"); any != std::string::npos) {
            pattern.erase(any + 1, 2);
        }
        std::ranges::copy_if(files, std::back_inserter(found), [&](const std::string& file) {
            return is_data_file(file) && fnmatch(pattern.c_str(), file.c_str(), flags) == 0;
        });
    }
    return found;
}

JsonView chosen_config(const JsonView& configs, const std::string& subset, const std::string& source) {
    const std::vector<JsonView> all = configs.items();
    FileNames names;
    for (const JsonView& config : all) {
        const JsonView name = config["config_name"];
        names.push_back(name.is_text() ? name.text() : name ? name.dump() : "default");
        if (subset.empty() ? all.size() == 1 || names.back() == "default" || config["default"].boolean_or(false)
                           : names.back() == subset) {
            return config;
        }
    }
    throw bad_input("{}: {}; --subset takes one of {}", source,
                    subset.empty() ? "there are several subsets"
                                   : fmt::format("no subset is named '{}'", excerpt(subset)),
                    fmt::join(names, ", "));
}

Splits splits_of_config(const JsonView& config, const FileNames& files, const std::string& source, Monitor& monitor) {
    const fs::path folder = config["data_dir"].text_or("");
    if (!config["data_files"]) {
        FileNames inside;
        std::ranges::copy_if(files, std::back_inserter(inside),
                             [&](const std::string& file) { return file.starts_with((folder / "").string()); });
        return splits_by_name(inside, source, monitor);
    }
    Splits splits;
    for (const JsonView& entry : one_or_many(config["data_files"])) {
        std::ranges::copy(files_matching(files, folder, entry.is_text() ? entry : entry["path"]),
                          std::back_inserter(splits[entry.is_text() ? "train" : entry["split"].text()]));
    }
    return splits;
}

/// The YAML between the dashes at the head of its README.md.
JsonDocument card_of(const Collection& collection, const std::string& source) {
    const bool has_card = std::ranges::count(collection.files, "README.md") > 0;
    const std::string text = has_card ? read_text(collection.fetch("README.md"), limits::yaml_file) : "";
    return parse_yaml(text.starts_with("---") ? text.substr(0, text.find("\n---")) : "", source + "/README.md");
}

Splits splits_of(const Collection& collection, const std::string& source, const SplitRequest& request,
                 Monitor& monitor) {
    FileNames files = collection.files;
    std::ranges::sort(files);
    if (collection.within.empty()) {
        if (const JsonDocument card = card_of(collection, source);
            card.root().is_object() && card.root()["configs"].is_filled()) {
            return splits_of_config(chosen_config(card.root()["configs"], request.subset, source), files, source,
                                    monitor);
        }
    }
    std::erase_if(files, [&](const std::string& file) {
        return !collection.within.empty() && !(file + "/").starts_with(collection.within + "/");
    });
    if (!request.subset.empty() &&
        std::ranges::none_of(files, [](const std::string& file) { return data_extension(file) == ".xlsx"; })) {
        throw bad_input("{}: it has no subsets, which its README.md would list; leave out --subset", source);
    }
    return splits_by_name(files, source, monitor);
}

FileNames chosen_split(const Splits& splits, const std::string& source, const SplitRequest& request) {
    const FileNames usual = request.is_for_validation ? FileNames{"validation", "test"} : FileNames{"train"};
    for (const std::string& name : request.split.empty() ? usual : FileNames{request.split}) {
        if (splits.contains(name)) {
            return splits.at(name);
        }
    }
    if (splits.empty() || (splits.contains("") && (request.split.empty() || request.split == "train"))) {
        return splits.empty() ? FileNames{} : splits.begin()->second;
    }
    FileNames names;
    std::ranges::transform(splits, std::back_inserter(names), &Splits::value_type::first);
    throw bad_input("{}: no split is named {}; it has {}, going by its card or its files' names; name one with "
                    "--split, or give each file by itself",
                    source, excerpt(request.split.empty() ? usual.front() : request.split),
                    splits.contains("") ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

/// A data set often has the same rows in two formats. The commonest is read, or of equals the last by name.
FileNames of_one_format(const FileNames& files, const std::string& source, Monitor& monitor) {
    std::map<std::string, FileNames> by_format;
    for (const std::string& file : files) {
        by_format[data_extension(file)].push_back(file);
    }
    const auto& [format, chosen] = *std::ranges::max_element(by_format, {}, [](const auto& entry) {
        return std::tuple(entry.second.size(), entry.first != ".txt", entry.first);
    });
    if (chosen.size() < files.size()) {
        monitor.warn(fmt::format("{}: its {} files in {} are read, and {} in other formats are not; give each a --data "
                                 "of its own to read those",
                                 source, chosen.size(), format, files.size() - chosen.size()));
    }
    return chosen;
}

} // namespace

bool has_splits(const std::string& name) {
    return name.starts_with("hf://") || is_folder(name);
}

std::vector<fs::path> find_shards(const std::string& name, const SplitRequest& request, Monitor& monitor) {
    if (!has_splits(name)) {
        return {name};
    }
    const Collection collection = is_folder(name) ? local_collection(name) : hub_collection(name, monitor);
    const FileNames files = chosen_split(splits_of(collection, name, request, monitor), name, request);
    if (files.empty()) {
        throw bad_input(
            "{}: there are no data files in it: Parquet, JSONL, JSON, CSV, TSV, .xlsx or .txt, but not .arrow", name);
    }
    std::vector<fs::path> paths;
    std::ranges::transform(of_one_format(files, name, monitor), std::back_inserter(paths), collection.fetch);
    return paths;
}

} // namespace vernier
