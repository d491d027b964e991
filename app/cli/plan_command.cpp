#include "app/cli/commands.h"
#include "app/cli/sections.h"
#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/graph/printer.h"
#include "engine/options/option_table.h"
#include "engine/planner/prediction.h"
#include "engine/results/plan_file.h"
#include "engine/results/plan_report.h"
#include "engine/tools/plan.h"
#include "engine/tools/scaling.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier::cli {
namespace {

std::string describe_arenas(const PlanReport& report) {
    const Plan& plan = *report.plan;
    std::string text = fmt::format("{:<12} {:>12} {:>12}\n", "arena", "size", "live at peak");
    for (const Arena arena : all_arenas) {
        if (const ArenaLayout& layout = plan.arenas[arena]; layout.bytes > 0) {
            text += fmt::format("{:<12} {:>12} {:>12}\n", name_of(arena), format_bytes(layout.bytes),
                                format_bytes(layout.live_peak_bytes));
        }
    }
    const auto total = [](std::string_view name, Index bytes) {
        return fmt::format("{:<12} {:>12}\n", name, format_bytes(bytes));
    };
    text += total("all arenas", plan.total_bytes());
    return text + (plan.device.has_own_memory()
                       ? total("on the GPU", report.device_bytes) + total("on the host", report.process_bytes)
                       : total("process", report.process_bytes));
}

std::string describe_peak(const Plan& plan, const Explanation& why) {
    constexpr Index most_shown = 5;
    std::string text = fmt::format("The activations peak at {}. The largest of the {} that are live:\n", why.peak_name,
                                   format_count(std::ssize(why.live)));
    for (const Slot* slot : std::span(why.live).first(std::min(most_shown, std::ssize(why.live)))) {
        text += fmt::format("{:>12}  {}\n", format_bytes(slot->bytes), plan.name_of(*slot));
    }
    return text + fmt::format("With a place for each, the activations would take {}: {:.1f} times as much.\n",
                              format_bytes(why.unshared_bytes),
                              static_cast<double>(why.unshared_bytes) /
                                  static_cast<double>(plan.arenas[Arena::Activations].bytes));
}

std::string describe_savings(const PlanReport& report, const Explanation& why) {
    const std::string savings = report.describe_savings();
    std::string text = savings.empty() ? "" : fmt::format("\nTo fit, it {}.\n", savings);
    if (report.options.chunk) {
        text += fmt::format("\nIt takes a prompt {} at a time.\n",
                            *report.options.chunk == 1 ? "one token" : format_count(*report.options.chunk) + " tokens");
    }
    for (const Explanation::Recomputed& kind : why.recomputed) {
        text += fmt::format("{:>12} {:>12}  {} x {}\n", format_bytes(kind.bytes), format_flops(kind.flops), kind.steps,
                            kind.name);
    }
    return text;
}

std::string describe_work(const PlanReport& report) {
    const Plan& plan = *report.plan;
    std::string text =
        fmt::format("The plan has {} kernels and {}{}.\n", format_count(std::ssize(plan.steps)),
                    format_flops(plan.total_cost(report.load).flops),
                    report.shape.is_ragged() ? fmt::format(" on average, in micro-batches of at most {} tokens",
                                                           format_count(report.shape.tokens))
                                             : "");
    if (!plan.tasks.empty()) {
        const auto waiting = std::ranges::count_if(plan.tasks, [](const Task& task) { return !task.waits.empty(); });
        text += fmt::format("They run as one graph of {} tasks, of which {} wait for another stream.\n",
                            format_count(std::ssize(plan.tasks)), format_count(waiting));
    }
    return text;
}

std::string describe_time(const std::optional<StepPrediction>& prediction, const Plan& plan, const std::string& mode) {
    if (!prediction) {
        return "For its time, run `vernier calibrate` on this device.\n";
    }
    return fmt::format("{} takes {} ({}{}).\n", mode == "train" ? "A training step" : "One run of it",
                       format_seconds(prediction->seconds),
                       prediction->source == StepPrediction::Source::DataSheet
                           ? "at the peaks of the GPU's data sheet, so expect longer"
                           : "from the calibration",
                       plan.is_emulated() ? "; that leaves out the cost of emulating its types" : "");
}

std::string describe(const FasterPolicy& other, const std::optional<StepPrediction>& now) {
    std::string time;
    if (other.prediction && now) {
        const double gain = now->seconds / other.prediction->seconds;
        time = fmt::format(" and take {}, which is {}", format_seconds(other.prediction->seconds),
                           gain < 1.05 ? "no faster at this size" : fmt::format("{:.1f} times as fast", gain));
    }
    return fmt::format("--policy auto would be {}, since {}.\nIt would need {}{}.\n", other.preset.name,
                       other.preset.reason, format_bytes(other.needed_bytes), time);
}

Json json_of(const FasterPolicy& other) {
    Json json = plan_time(other.prediction);
    json.update({{"policy", other.preset.name}, {"needed_bytes", other.needed_bytes}});
    return json;
}

std::string describe_verdict(const PlanReport& report) {
    const std::string_view found = report.options.target.empty() ? "the memory available now" : "the GPU's memory";
    std::string text = fmt::format("It {}: it needs {}, and {} is {}.\n", report.fits() ? "fits" : "does not fit",
                                   format_bytes(report.needed_bytes()),
                                   report.options.budget == report.budget_bytes ? "the budget" : found,
                                   format_bytes(report.budget_bytes));
    if (report.smallest_bytes) {
        text += fmt::format("With every saving, it would need {}. {}\n", format_bytes(*report.smallest_bytes),
                            report.describe_suggestions());
    }
    return text;
}

std::string describe(const PlanReport& report, std::string_view doing, const std::string& time) {
    const Plan& plan = *report.plan;
    const Explanation why(plan, report.load);
    return fmt::format("{}\n{} {}, on {}\nfor {}{}\nunder {}\n\nAll of these figures are predicted.\n{}\n{}{}\n{}",
                       describe_verdict(report), doing, report.describe_model(),
                       report.describe_rows(report.options.batch), report.describe_ranks(), plan.device.describe(),
                       report.describe_policy(), describe_arenas(report), describe_peak(plan, why),
                       describe_savings(report, why), describe_work(report) + time);
}

std::string describe(const Decisions& decisions) {
    std::size_t width = 0;
    for (const Decision& each : decisions.all) {
        width = std::max(width, each.site.name.size());
    }
    std::string text;
    for (const Decision& each : decisions.all) {
        text +=
            fmt::format("{:<{}}  {:<20}  {:<4}  {:>10}  {}\n", each.site.name, width, name_of(each.site.aspect),
                        each.type_name(), is_storage(each.site.aspect) ? format_bytes(each.bytes()) : "", each.reason);
    }
    return text;
}

/// With the options that add to it.
Report report_on(const PlanReport& report, const Arguments& arguments, Json summary, const std::string& conclusion,
                 Monitor& monitor) {
    const std::optional<StepPrediction> prediction = predict_step(report, monitor);
    summary.update(plan_time(prediction));
    const std::optional<FasterPolicy> faster = faster_policy(report, purpose_of_mode(arguments.mode), monitor);
    summary["auto_policy"] = faster ? json_of(*faster) : Json();
    if (!arguments.report_file.empty()) {
        require_replaceable(arguments.report_file, plan_format, plan_version, "plan");
        Json file = plan_in_full(report);
        file.update(plan_time(prediction));
        write_file(arguments.report_file, to_text(file, 1) + "\n");
    }
    std::string text;
    if (arguments.print_graph) {
        const std::string graph = to_string(report.plan->graph);
        summary["graph"] = graph;
        text += graph + "\n";
    }
    if (arguments.list_tensors) {
        summary["tensors"] = plan_tensors(*report.plan);
        text += describe(report.plan->decisions) + "\n";
    }
    std::string scaling;
    if (arguments.scaling) {
        const std::vector<Scaling> points = predict_scaling(report, arguments.link, monitor);
        summary["scaling"] = scaling_summary(points, arguments.link);
        scaling = text_of(scaling_section(points, arguments.link));
    }
    const std::map<std::string, std::string_view> doing{
        {"train", "Training"},
        {"eval", "Evaluating"},
        {"infer", report.options.seq ? "Generating with" : "Predicting with"}};
    return {summary,
            conclusion +
                describe(report, doing.at(arguments.mode), describe_time(prediction, *report.plan, arguments.mode)) +
                (faster ? describe(*faster, prediction) : "") + scaling + (text.empty() ? "" : "\n" + text)};
}

} // namespace

Report plan_command(const Arguments& arguments, Monitor& monitor) {
    const Purpose purpose = purpose_of_mode(arguments.mode);
    if (arguments.scaling && purpose != Purpose::Train) {
        throw bad_input("--scaling applies only with --mode train");
    }
    if (arguments.largest.empty()) {
        const PlanReport report = plan_job(arguments.options, purpose, monitor);
        return report_on(report, arguments, plan_summary(report), "", monitor);
    }
    const Extent extent = arguments.largest == "batch" ? Extent::Batch : Extent::Length;
    const Largest largest = find_largest(arguments.options, purpose, extent, monitor);
    const bool is_capped =
        extent == Extent::Batch && largest.with_savings == static_cast<Index>(option_spec("batch").range.most);
    Json summary = plan_summary(largest.report);
    summary["largest"] = {{"of", arguments.largest},
                          {"with_savings", largest.with_savings},
                          {"without_savings", largest.without_savings}};
    return report_on(largest.report, arguments, summary,
                     fmt::format("The largest --{} that fits{} is {}, or {} with no savings{}.\n", arguments.largest,
                                 extent == Extent::Batch ? " in one micro-batch" : "", largest.with_savings,
                                 largest.without_savings > 0 ? std::to_string(largest.without_savings) : "none",
                                 is_capped ? "; the search goes no higher" : ""),
                     monitor);
}

} // namespace vernier::cli
