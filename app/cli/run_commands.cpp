#include "app/cli/commands.h"
#include "app/cli/ranks.h"
#include "app/cli/sections.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/formats/json_optional.h"
#include "engine/results/comparison.h"
#include "engine/tools/demo.h"
#include "engine/tools/estimate.h"
#include "engine/tools/evaluate.h"
#include "engine/tools/scoring/score.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace vernier::cli {
namespace {

double rate(Index tokens, double seconds) {
    return seconds > 0 ? static_cast<double>(tokens) / seconds : 0;
}

Json json_of(const TrainResult& result) {
    return {{"basis", "measured"},
            {"steps", result.steps},
            {"skipped_steps", result.skipped_steps},
            {"arithmetic", result.emulated ? "emulated" : "native"},
            {"stopped", result.stopped},
            {"lost_patience", result.lost_patience},
            {"loss", or_null(result.loss)},
            {"first_val_loss", or_null(result.first_validation_loss)},
            {"val_loss", or_null(result.saved_validation_loss())},
            {"last_val_loss", or_null(result.validation_loss)},
            {"metrics", result.saved_metrics()},
            {"kept_step", result.saved_step()},
            {"tokens_per_second", rate(result.all_tokens, result.seconds)},
            {"peak_resident_bytes", peak_resident_memory()}};
}

std::string describe(const TrainResult& result) {
    std::string text = fmt::format("After step {}{}:\n", format_count(result.steps),
                                   result.emulated ? ", in emulated arithmetic" : "");
    if (result.skipped_steps > 0) {
        text += fmt::format("  skipped steps   {}\n", format_count(result.skipped_steps));
    }
    if (result.lost_patience) {
        text += fmt::format("  ended early     {} evaluations in a row brought no lower validation loss\n",
                            result.stale_evaluations);
    }
    if (result.loss) {
        text += fmt::format("  last loss       {:.4f}\n", *result.loss);
    }
    if (const std::optional<double> saved = result.saved_validation_loss(); saved && result.first_validation_loss) {
        text += fmt::format("  validation loss   {:.4f}, from {:.4f}\n", *saved, *result.first_validation_loss);
    }
    if (const std::string rewards = describe_rewards(result.saved_metrics()); !rewards.empty()) {
        text += fmt::format("  preferences     {}, {}\n", rewards,
                            result.validation_metrics.empty() ? "in the last steps" : "on the validation rows");
    }
    if (result.kept && result.validation_loss) {
        text +=
            fmt::format("  kept            step {}, since by the last step the validation loss had risen to {:.4f}\n",
                        format_count(result.kept->step), *result.validation_loss);
    }
    return text + fmt::format("  speed           {} {}/s\n  peak memory     {}\n",
                              format_count(std::llround(rate(result.all_tokens, result.seconds))), result.counted,
                              format_bytes(peak_resident_memory()));
}

Report list_demos() {
    Json names;
    std::string text;
    for (const Demo& demo : demos()) {
        names.push_back(demo.name);
        text += fmt::format("{:<10} {}, to an accuracy of at least {:.0f}%\n", demo.name, demo.description,
                            100 * demo.score);
    }
    return {{{"demos", names}}, text};
}

Report report_on(const TimeEstimate& estimate) {
    return {{{"steps", estimate.steps},
             {"measured_step_seconds", estimate.step_seconds},
             {"predicted_seconds", estimate.seconds}},
            fmt::format("A step takes {:.3g} s. {} steps and the validation losses would take {} (predicted).\n",
                        estimate.step_seconds, format_count(estimate.steps), format_duration(estimate.seconds))};
}

Report report_on(const Scoring& scoring) {
    std::string text;
    for (const report::Section& section : scoring_sections(scoring)) {
        text += (text.empty() ? "" : "\n") + text_of(section);
    }
    return {scoring_summary(scoring), text};
}

} // namespace

Report demo_command(const Arguments& arguments, TrainMonitor& monitor) {
    if (arguments.list_demos) {
        return list_demos();
    }
    const Demo& demo = find_demo(arguments.demo);
    const DemoResult result = run_demo(demo, arguments.options, monitor);
    Json object = json_of(result.training);
    object["accuracy"] = result.accuracy;
    object["stated_accuracy"] = demo.score;
    return {object, fmt::format("Demo: {}.\n{}  accuracy        {:.1f}% of {} {}\n", demo.description,
                                describe(result.training), 100 * result.accuracy, format_count(result.questions),
                                demo.reads_images() ? "test images" : "held-out questions answered exactly")};
}

Report train_command(const Arguments& arguments, TrainMonitor& monitor) {
    if (arguments.estimates) {
        if (arguments.options.searches_lr) {
            monitor.note("--lr auto first searches for about twice as long as the run, which this leaves out");
        }
        return report_on(estimate_time(arguments.options, monitor));
    }
    if (arguments.options.ranks > 1) {
        return train_on_ranks(arguments, monitor);
    }
    return report_on((arguments.resumed_run ? resume : train)(arguments.options, monitor), arguments.options);
}

Report report_on(const TrainResult& result, const RunOptions& options) {
    Json object = json_of(result);
    object["model"] = result.model.string();
    Report report(object, fmt::format("{}The {} is in {}\n", describe(result), result.model.filename().string(),
                                      result.model.string()));
    if (result.stopped) {
        report.shortfall = fmt::format("stopped on request after step {}; to go on: vernier train --resume {}",
                                       result.steps, options.out);
    }
    return report;
}

Report eval_command(const Arguments& arguments, Monitor& monitor) {
    if (asks_for_scores(arguments.options)) {
        return report_on(score(arguments.options, arguments.report_file, monitor));
    }
    if (!arguments.report_file.empty() || arguments.options.max_new ||
        arguments.options.sequences != RunOptions{}.sequences) {
        throw bad_input("--to, --max-new and --sequences apply only with --generate or --choices");
    }
    const Evaluation result = evaluate(arguments.options, monitor);
    Json object{{"basis", "measured"},
                {"arithmetic", result.emulated ? "emulated" : "native"},
                {"loss", result.loss},
                {"tokens", result.tokens},
                {"tokens_per_second", rate(result.all_tokens, result.seconds)}};
    std::string text = fmt::format("Over {} targets{}:\n  loss         {:.5f}\n", format_count(result.tokens),
                                   result.emulated ? ", in emulated arithmetic" : "", result.loss);
    if (result.counted == "tokens") {
        object["perplexity"] = std::exp(result.loss);
        text += fmt::format("  perplexity   {:.2f}\n", std::exp(result.loss));
    }
    if (result.accuracy) {
        object["accuracy"] = *result.accuracy;
        text +=
            fmt::format("  accuracy     {:.2f}% of {} examples\n", 100 * *result.accuracy, format_count(result.scored));
    }
    Report report(object, text + fmt::format("  speed        {} {}/s\n",
                                             format_count(std::llround(rate(result.all_tokens, result.seconds))),
                                             result.counted));
    if (!std::isfinite(result.loss)) {
        report.shortfall = fmt::format("{}: the loss is not finite. {}", arguments.options.model, result.diagnosis);
    }
    return report;
}

Report compare_command(const Arguments& arguments) {
    std::vector<RunSummary> runs(arguments.runs.size());
    std::ranges::transform(arguments.runs, runs.begin(), summarize_run);
    runs = told_apart(std::move(runs));
    return {comparison_summary(runs), text_of(comparison_section(runs)).substr(1)};
}

} // namespace vernier::cli
