#include "engine/tools/tuning/tuning_report.h"

#include "engine/core/units.h"
#include "engine/formats/json_optional.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

using Verdict = KernelCandidate::Verdict;

std::string change(double time_ratio) {
    return fmt::format("{:+.1f}%", 100 * (time_ratio - 1));
}

Index count_of(const TunedForm& form, Verdict verdict) {
    return form.searched ? std::ranges::count(form.searched->candidates, verdict, &KernelCandidate::verdict) : 0;
}

Index count_of(const TuningResult& result, Verdict verdict) {
    Index count = 0;
    for (const TunedForm& form : result.forms) {
        count += count_of(form, verdict);
    }
    return count;
}

/// Of all its launches in a step.
double default_seconds(const TunedForm& form, const SearchedKernel& searched) {
    return searched.candidates.front().timing.value_or(Timing{}).median * static_cast<double>(form.launches);
}

report::Table table_of(const TuningResult& result) {
    std::multimap<double, std::vector<std::string>, std::greater<>> by_share;
    for (const TunedForm& form : result.forms) {
        if (const std::optional<SearchedKernel>& searched = form.searched) {
            const double before = default_seconds(form, *searched);
            by_share.emplace(
                before,
                std::vector{form.name, format_seconds(before), format_seconds(before * searched->time_ratio),
                            searched->best.empty() ? "" : change(searched->time_ratio),
                            std::to_string(count_of(form, Verdict::Faster) + count_of(form, Verdict::NotFaster)),
                            std::to_string(count_of(form, Verdict::Pruned)), to_string(searched->best)});
        }
    }
    report::Table table{{"Kernel", "Before", "After", "Change", "Timed", "Pruned", "Best settings"}};
    for (auto& [seconds, row] : by_share) {
        table.rows.push_back(std::move(row));
    }
    return table;
}

std::string describe(const StepTrial& trial) {
    const std::size_t kernels = trial.tuning.kernels.size();
    std::string what = kernels > 0 ? fmt::format("{} tuned kernel{}", kernels, kernels == 1 ? "" : "s") : "";
    if (trial.tuning.keeps_low_precision_copies) {
        what += fmt::format("{}low-precision copies that are {}", what.empty() ? "" : " and ",
                            *trial.tuning.keeps_low_precision_copies ? "kept" : "cast");
    }
    return fmt::format("With {}, a step takes {} in place of {}: {} (the median of {}).", what,
                       format_seconds(trial.tuned.median), format_seconds(trial.baseline.median),
                       change(trial.time_ratio()), trial.tuned.count);
}

std::string conclusion(const TuningResult& result) {
    if (!result.has_gain()) {
        return fmt::format("No gain: the defaults stay, and a step takes {}.",
                           format_seconds(result.winner.baseline.median));
    }
    return fmt::format("Kept: a step of {} in place of {}, in {} of memory in place of {} (predicted).",
                       format_seconds(result.winner.tuned.median), format_seconds(result.winner.baseline.median),
                       format_bytes(result.winner.needed_bytes), format_bytes(result.report.needed_bytes()));
}

std::vector<std::string> caveats(const TuningResult& result) {
    std::vector<std::string> all;
    const auto unreached = std::ranges::count_if(result.forms, [](const TunedForm& form) { return !form.searched; });
    if (const Index untried = count_of(result, Verdict::OutOfTime); unreached > 0 || untried > 0) {
        all.push_back(
            fmt::format("The time ran out for the search, with {} candidates untried and {} of the {} kernels "
                        "unreached; the rest is held back for whole steps. A longer --time tries more.",
                        untried, unreached, result.forms.size()));
    }
    if (!result.tries_providers) {
        all.emplace_back(
            "--gemm is given, so no other provider was tried, and the answer is for runs that give it too.");
    }
    if (const Index wrong = count_of(result, Verdict::Wrong); wrong > 0) {
        all.push_back(
            fmt::format("{} candidates were dropped, because their output differed from the default's.", wrong));
    }
    return all;
}

Json json_of(const KernelCandidate& candidate) {
    return {{"settings", candidate.settings},
            {"verdict", name_of(candidate.verdict)},
            {"predicted_ratio", candidate.predicted},
            {"note", candidate.note},
            {"difference", or_null(candidate.difference)},
            {"seconds", candidate.timing ? Json(candidate.timing->median) : Json()}};
}

Json json_of(const TunedForm& form) {
    const SearchedKernel searched = form.searched.value_or(SearchedKernel{});
    Json candidates = Json::array();
    for (const KernelCandidate& candidate : searched.candidates) {
        candidates.push_back(json_of(candidate));
    }
    return {{"name", form.name},
            {"form", form.form},
            {"launches", form.launches},
            {"settings", searched.best},
            {"time_ratio", searched.time_ratio},
            {"tolerance", searched.tolerance},
            {"candidates", candidates}};
}

} // namespace

report::Section tuning_section(const TuningResult& result) {
    report::Section section{"Tuning", {report::Paragraph{conclusion(result)}}};
    for (const StepTrial& trial : result.trials) {
        section.blocks.emplace_back(report::Paragraph{describe(trial)});
    }
    for (const std::string& caveat : caveats(result)) {
        section.blocks.emplace_back(report::Paragraph{caveat, true});
    }
    if (report::Table table = table_of(result); !table.rows.empty()) {
        section.blocks.emplace_back(
            report::Paragraph{result.has_gain() ? "The table has each kernel's launches in a step, measured alone."
                                                : "The table has each kernel's launches in a step, measured alone. "
                                                  "What gained there did not make the whole step faster."});
        section.blocks.emplace_back(std::move(table));
    }
    return section;
}

Json tuning_summary(const TuningResult& result) {
    Json kernels = Json::array();
    for (const TunedForm& form : result.forms) {
        kernels.push_back(json_of(form));
    }
    Json trials = Json::array();
    for (const StepTrial& trial : result.trials) {
        trials.push_back({{"tuning", tuning_json(trial.tuning)},
                          {"baseline_step_seconds", trial.baseline.median},
                          {"tuned_step_seconds", trial.tuned.median},
                          {"steps", trial.tuned.count}});
    }
    return {{"basis", "measured"},
            {"baseline_step_seconds", result.winner.baseline.median},
            {"tuned_step_seconds", result.winner.tuned.median},
            {"gain", result.has_gain()},
            {"tuning", tuning_json(result.winner.tuning)},
            {"kernels", kernels},
            {"trials", trials},
            {"calibration_rows", result.calibration_rows},
            {"seconds", result.seconds},
            {"path", result.path.empty() ? Json() : Json(result.path.string())}};
}

} // namespace vernier
