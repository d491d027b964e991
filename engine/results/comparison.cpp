#include "engine/results/comparison.h"

#include "engine/core/units.h"
#include "engine/formats/json_optional.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace vernier {
namespace {

using Entries = std::map<std::string, std::string>;

/// A rule stays whole, because it means little in parts.
void flatten(const Json& value, const std::string& key, Entries& entries) {
    if (value.is_object()) {
        for (const auto& [name, member] : value.items()) {
            flatten(member, fmt::format("{}.{}", key, name), entries);
        }
    } else if (value.is_array()) {
        for (std::size_t i = 0; i < value.size(); ++i) {
            entries[fmt::format("{}[{}]", key, i)] = to_text(value[i]);
        }
    } else if (!value.is_null()) {
        entries[key] = value.is_string() ? value.get<std::string>() : to_text(value);
    }
}

/// One entry for most options. One that is an object has an entry for each of its parts.
Entries entries_of(const OptionSpec& spec, const RunOptions& options) {
    const std::string key(spec.key);
    const std::string text = spec.text(options);
    const bool is_whole = spec.may_name_a_path() && spec.json(options).is_object();
    Entries entries{{key, text}};
    if (key == "policy") {
        Policy policy = load_policy(options.policy);
        policy.notes.clear();
        for (const Aspect aspect : all_aspects) { // So that a default which is left out equals one that is spelled out.
            if (aspect != Aspect::ActivationGradients) {
                policy.defaults.try_emplace(aspect, DType::F32);
            }
        }
        flatten(Json::parse(policy_text(policy)), key, entries);
    } else if (key == "tuning" && is_whole) { // Its kernels' names are far too long for a table.
        entries[key] = fmt::format("tuned, #{:06x}", std::hash<std::string>{}(text) & 0xffffffU);
    } else if (is_whole) {
        flatten(spec.json(options), key, entries);
    }
    if (entries.size() > 1 && is_whole) {
        entries[key] = "custom";
    }
    return entries;
}

std::string loss_text(std::optional<double> loss) {
    return loss ? fmt::format("{:.4f}", *loss) : "";
}

std::string bytes_text(std::optional<Index> bytes) {
    return bytes ? format_bytes(*bytes) : "";
}

} // namespace

std::vector<Difference> differences_of(const std::vector<RunSummary>& runs) {
    std::vector<Difference> differences;
    for (const OptionSpec& spec : option_table()) {
        if (spec.key == "out") {
            continue;
        }
        std::map<std::string, std::vector<std::string>> by_key;
        for (std::size_t run = 0; run < runs.size(); ++run) {
            for (const auto& [key, value] : entries_of(spec, runs[run].options)) {
                by_key.try_emplace(key, runs.size()).first->second[run] = value;
            }
        }
        for (const auto& [key, values] : by_key) {
            if (std::ranges::count(values, values.front()) < std::ssize(values)) {
                differences.push_back({key, values});
            }
        }
    }
    return differences;
}

std::vector<Difference> metrics_of(const std::vector<RunSummary>& runs) {
    std::map<std::string, std::vector<std::string>> by_name;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const auto& [name, value] : runs[run].result.saved_metrics()) {
            by_name.try_emplace(name, runs.size()).first->second[run] = fmt::format("{:.4g}", value);
        }
    }
    std::vector<Difference> rows;
    for (const auto& [name, values] : std::views::reverse(by_name)) { // The rewards come first.
        rows.push_back({name, values});
    }
    return rows;
}

std::vector<RunSummary> told_apart(std::vector<RunSummary> runs) {
    const auto own_name = [](const RunSummary& run) { return run.folder.filename(); };
    for (RunSummary& run : runs) {
        const bool is_shared = std::ranges::count(runs, own_name(run), own_name) > 1;
        run.name = is_shared ? run.folder.parent_path().filename() / own_name(run) : own_name(run);
    }
    return runs;
}

RunResults results_of(const RunSummary& run) {
    const std::optional<double> rate = run.tokens_per_second();
    return {run.state,
            format_count(run.result.steps),
            loss_text(run.result.loss),
            loss_text(run.result.saved_validation_loss()),
            rate ? format_count(std::llround(*rate)) : "",
            bytes_text(run.measured_bytes),
            bytes_text(run.predicted_bytes)};
}

report::Section comparison_section(const std::vector<RunSummary>& runs) {
    report::Table table{{"Run"},
                        {{"State"},
                         {"Steps"},
                         {"Last loss"},
                         {"Validation loss"},
                         {"Tokens/s"},
                         {"Peak memory"},
                         {"Peak memory (predicted)"}}};
    for (const RunSummary& run : runs) {
        table.columns.push_back(run.name);
        RunResults cells = results_of(run);
        cells[speed_result] += run.result.emulated ? " (emulated)" : "";
        for (std::size_t row = 0; row < cells.size(); ++row) {
            table.rows[row].push_back(cells[row]);
        }
    }
    for (const auto& [key, values] : metrics_of(runs)) {
        std::ranges::copy(values, std::back_inserter(table.rows.emplace_back(1, key)));
    }
    for (const auto& [key, values] : differences_of(runs)) {
        std::ranges::copy(values, std::back_inserter(table.rows.emplace_back(1, key)));
    }
    return {"Runs", {table}};
}

Json comparison_summary(const std::vector<RunSummary>& runs) {
    Json list = Json::array();
    for (const RunSummary& run : runs) {
        list.push_back({{"name", run.name},
                        {"state", run.state},
                        {"steps", run.result.steps},
                        {"loss", or_null(run.result.loss)},
                        {"val_loss", or_null(run.result.saved_validation_loss())},
                        {"metrics", run.result.saved_metrics()},
                        {"tokens_per_second", or_null(run.tokens_per_second())},
                        {"arithmetic", run.result.emulated ? "emulated" : "native"},
                        {"measured_bytes", or_null(run.measured_bytes)},
                        {"predicted_bytes", or_null(run.predicted_bytes)}});
    }
    Json differences = Json::object();
    for (const auto& [key, values] : differences_of(runs)) {
        differences[key] = values;
    }
    return {{"basis", "measured"}, {"runs", list}, {"differences", differences}};
}

} // namespace vernier
