#include "engine/results/run_report.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/data/data_names.h"
#include "engine/formats/json_optional.h"
#include "engine/formats/report/csv.h"
#include "engine/formats/text.h"
#include "engine/options/option_table.h"
#include "engine/text/tokenizer/regex.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

using namespace report;
using Style = Series::Style;
using Scale = Axis::Scale;

std::string basis_of(const TrainResult& result) {
    return result.emulated ? "measured, emulated" : "measured";
}

std::string loss_text(double loss) {
    return std::isfinite(loss) ? fmt::format("{:.5g}", loss) : "not finite";
}

/// Those that are set.
Json options_of(const RunSummary& run) {
    const Json file = Json::parse(run_options_text(run.options));
    Json options;
    for (const auto& [key, value] : file.items()) {
        if (!value.is_null() && key != "format" && key != "version") {
            options[key] = value;
        }
    }
    return options;
}

/// Where a point stands for several steps, a band shows their least and most, so that no spike is lost.
Plot step_plot(const RunSummary& run, const std::string& title, Axis axis, Variation Stretch::* quantity) {
    const Index length = run.stretches.front().last_step - run.stretches.front().first_step + 1;
    Series mean{length == 1 ? "each step" : fmt::format("mean of {} steps", format_count(length))};
    Series band{"least to most", Style::Area};
    std::vector<Point> upper;
    for (const Stretch& stretch : run.stretches) {
        const double step = (static_cast<double>(stretch.first_step) + static_cast<double>(stretch.last_step)) / 2;
        const Variation& variation = stretch.*quantity;
        mean.points.push_back({step, variation.mean});
        band.points.push_back({step, variation.least});
        upper.push_back({step, variation.most});
    }
    band.points.insert(band.points.end(), upper.rbegin(), upper.rend());
    return {title, {"step", Scale::Whole}, std::move(axis), length == 1 ? std::vector{mean} : std::vector{mean, band}};
}

Plot loss_plot(const RunSummary& run) {
    Plot plot = step_plot(
        run, "Loss",
        {fmt::format("loss per {} ({})", run.result.recent_metrics.empty() ? "target" : "row", basis_of(run.result))},
        &Stretch::loss);
    Series validation{"validation rows", Style::Dots, 1};
    for (const EvalEvent& event : run.validation) {
        validation.points.push_back({static_cast<double>(event.step), event.loss});
    }
    if (!validation.points.empty()) {
        plot.series.push_back(validation);
    }
    return plot;
}

using Curves = std::vector<std::pair<std::string_view, std::string_view>>;

/// Each curve is a metric and its name. Its line is of the steps, and its dots of the validation rows.
Plot metric_plot(const RunSummary& run, const std::string& title, std::string_view unit, const Curves& curves) {
    Plot plot{title, {"step", Scale::Whole}, {fmt::format("{} ({})", unit, basis_of(run.result))}};
    for (std::size_t i = 0; i < curves.size(); ++i) {
        const auto [key, name] = curves[i];
        Series steps{std::string(name), Style::Line, i};
        for (const Stretch& stretch : run.stretches) {
            if (const std::optional<double> value = find_metric(stretch.metrics, key)) {
                steps.points.push_back({static_cast<double>(stretch.first_step + stretch.last_step) / 2, *value});
            }
        }
        Series validation{run.validation.empty() || i > 0 ? "" : "validation rows", Style::Dots, i};
        for (const EvalEvent& event : run.validation) {
            validation.points.push_back(
                {static_cast<double>(event.step), find_metric(event.metrics, key).value_or(NAN)});
        }
        plot.series.insert(plot.series.end(), {steps, validation});
    }
    return plot;
}

Section preferences_section(const RunSummary& run) {
    Section section{
        "Preferences",
        {metric_plot(
             run, "Rewards", "reward",
             {{metric::chosen_reward, "chosen"}, {metric::rejected_reward, "rejected"}, {metric::margin, "margin"}}),
         metric_plot(run, "Accuracy", "share ranked rightly", {{metric::accuracy, "training rows"}})}};
    if (are_both_answers_falling(run.result.saved_metrics())) {
        section.blocks.insert(section.blocks.begin(), Paragraph{std::string(falling_answers_warning), true});
    }
    return section;
}

Section plots_section(const RunSummary& run) {
    if (run.stretches.empty()) {
        return {"Steps", {Paragraph{"The run has logged no step."}}};
    }
    const std::string basis = basis_of(run.result);
    Section section{"Steps",
                    {loss_plot(run),
                     step_plot(run, "Gradient norm", {fmt::format("L2, before clipping ({})", basis), Scale::Log},
                               &Stretch::grad_norm),
                     step_plot(run, "Learning rate", {"as applied (measured)"}, &Stretch::lr),
                     step_plot(run, "Speed", {fmt::format("tokens/s ({})", basis)}, &Stretch::tokens_per_second)}};
    if (std::ranges::any_of(run.stretches, [](const Stretch& stretch) { return stretch.loss_scale.mean != 1; })) {
        section.blocks.emplace_back(
            step_plot(run, "Loss scale", {"as applied (measured)", Scale::Log}, &Stretch::loss_scale));
    }
    return section;
}

std::string describe_device(const RunOptions& options) {
    std::string text = options.device;
    for (const char* key : {"isa", "threads", "gemm", "streams"}) {
        const std::string value = option_spec(key).text(options);
        text += value.empty() ? "" : fmt::format(", {} {}", key, value);
    }
    return text;
}

Section summary_section(const RunSummary& run) {
    const TrainResult& result = run.result;
    Table table{.rows = {{"Model", run.options.model},
                         {"Data", run.options.data},
                         {"Machine", describe_device(run.options)},
                         {"State", run.state}}};
    const auto add = [&](const char* name, const std::string& value, const std::string& basis) {
        table.rows.push_back({name, fmt::format("{} ({})", value, basis)});
    };
    add("Steps", fmt::format("{}, of which {} skipped", format_count(result.steps), format_count(result.skipped_steps)),
        "measured");
    if (result.loss) {
        add("Last loss", loss_text(*result.loss), basis_of(run.result));
    }
    if (!run.validation.empty()) {
        const auto at = [](const EvalEvent& event) {
            return fmt::format("{} at step {}", loss_text(event.loss), event.step);
        };
        add("Validation loss",
            at(run.validation.front()) + (run.validation.size() > 1 ? ", " + at(run.validation.back()) : ""),
            basis_of(run.result));
    }
    if (const std::string rewards = describe_rewards(result.saved_metrics()); !rewards.empty()) {
        add(run.validation.empty() ? "Preferences, in the last steps" : "Preferences, on the validation rows", rewards,
            basis_of(run.result));
    }
    if (result.kept) {
        add("Saved weights",
            fmt::format("those of step {}, with a validation loss of {}", result.kept->step,
                        loss_text(result.kept->loss)),
            basis_of(run.result));
    }
    if (result.seconds > 0) {
        add("Speed",
            fmt::format("{} tokens in {}, or {:.0f} a second", format_count(result.all_tokens),
                        result.seconds < 60 ? format_seconds(result.seconds) : format_duration(result.seconds),
                        run.tokens_per_second().value_or(NAN)),
            basis_of(run.result));
    }
    if (run.predicted_bytes && run.measured_bytes) {
        add("Planned memory", format_bytes(*run.predicted_bytes), "predicted");
        add("Peak memory of the process", format_bytes(*run.measured_bytes), "measured");
    }
    Section section{"Summary", {table}};
    if (run.result.emulated) {
        section.blocks.emplace_back(
            Paragraph{"This device emulates the policy's narrow types: it rounds to them, and "
                      "computes in a wider one. Its speed says nothing of hardware that has them."});
    }
    return section;
}

Section diagnosis_section(const NonFiniteEvent& diagnosis) {
    Section section{"Diagnosis", {Paragraph{fmt::format("Step {}: {}", diagnosis.step, describe(diagnosis)), true}}};
    if (!diagnosis.advice.empty()) {
        section.blocks.emplace_back(Paragraph{diagnosis.advice});
    }
    return section;
}

Section checkpoints_section(const RunSummary& run) {
    if (run.checkpoints.empty()) {
        return {"Checkpoints", {Paragraph{"The run has none."}}};
    }
    Table table{{"Step", "Folder", fmt::format("Loss ({})", basis_of(run.result)),
                 fmt::format("Validation loss ({})", basis_of(run.result))}};
    for (const Checkpoint& checkpoint : run.checkpoints) {
        const TrainResult& result = checkpoint.state.result;
        table.rows.push_back({format_count(checkpoint.step()), checkpoint.folder.filename().string(),
                              result.loss ? loss_text(*result.loss) : "",
                              result.validation_loss ? loss_text(*result.validation_loss) : ""});
    }
    return {"Checkpoints", {table}};
}

Section options_section(const RunSummary& run) {
    const Json options = options_of(run);
    Table table;
    for (const auto& [key, value] : options.items()) {
        table.rows.push_back({key, value.is_string() ? value.get<std::string>() : to_text(value)});
    }
    return {"Method", {Paragraph{"The run's options, as it resolved them."}, table}};
}

Json json_of(const Variation& variation) {
    return {{"least", variation.least}, {"mean", variation.mean}, {"most", variation.most}};
}

Json json_of(const Stretch& stretch) {
    return {{"first_step", stretch.first_step},
            {"last_step", stretch.last_step},
            {"skipped", stretch.skipped},
            {"loss", json_of(stretch.loss)},
            {"grad_norm", json_of(stretch.grad_norm)},
            {"lr", json_of(stretch.lr)},
            {"loss_scale", json_of(stretch.loss_scale)},
            {"tokens_per_second", json_of(stretch.tokens_per_second)},
            {"metrics", stretch.metrics}};
}

Json json_of(const EvalEvent& event) {
    return {{"step", event.step}, {"loss", event.loss}, {"tokens", event.tokens}, {"metrics", event.metrics}};
}

Json json_of(const Checkpoint& checkpoint) {
    return {{"step", checkpoint.step()},
            {"loss", or_null(checkpoint.state.result.loss)},
            {"val_loss", or_null(checkpoint.state.result.validation_loss)}};
}

/// Also that of another machine's user, from where the run may have come.
std::string without_home(const std::string& text) {
    const std::string own = trimmed(environment("HOME").value_or(""), "/");
    const std::string other = "home/[^/\\s]+|Users/[^/\\s]+|root";
    return Regex(fmt::format(R"((?<![\w.~/-])/(?:{}{})(?![\w.-]))",
                             own.empty() || find_invalid_utf8(own) ? "" : "\\Q" + own + "\\E|", other))
        .replace_all(text, "~");
}

} // namespace

RunSummary fit_to_share(RunSummary run) {
    for (std::string* words :
         {&run.options.system, &run.options.template_var, &run.options.user, &run.options.assistant}) {
        *words = words->empty() ? "" : "(withheld)";
    }
    for (const OptionSpec& spec : option_table()) {
        if (spec.may_name_a_path()) {
            spec.set(run.options, with_each_path(spec.text(run.options), without_home));
        }
    }
    if (run.diagnosis) {
        run.diagnosis->advice = without_home(run.diagnosis->advice);
    }
    return run;
}

Document run_document(const RunSummary& run) {
    Document document{"Run " + run.name,
                      {summary_section(run), plots_section(run), checkpoints_section(run), options_section(run)}};
    if (!run.result.recent_metrics.empty()) {
        document.sections.insert(document.sections.begin() + 1, preferences_section(run));
    }
    if (run.diagnosis) {
        document.sections.insert(document.sections.begin() + 1, diagnosis_section(*run.diagnosis));
    }
    return document;
}

Json run_json(const RunSummary& run) {
    const TrainResult& result = run.result;
    return {{"name", run.name},
            {"state", run.state},
            {"basis", "measured"},
            {"arithmetic", run.result.emulated ? "emulated" : "native"},
            {"options", options_of(run)},
            {"steps", result.steps},
            {"skipped_steps", result.skipped_steps},
            {"loss", or_null(result.loss)},
            {"val_loss", or_null(result.saved_validation_loss())},
            {"metrics", result.saved_metrics()},
            {"kept_step", result.saved_step()},
            {"tokens", result.tokens},
            {"seconds", result.seconds},
            {"tokens_per_second", run.tokens_per_second().value_or(NAN)},
            {"predicted_bytes", or_null(run.predicted_bytes)},
            {"measured_bytes", or_null(run.measured_bytes)},
            {"stretches", array_of(run.stretches, json_of)},
            {"held_out", array_of(run.validation, json_of)},
            {"checkpoints", array_of(run.checkpoints, json_of)},
            {"diagnosis", run.diagnosis ? Json::parse(to_line(*run.diagnosis)) : Json()}};
}

std::string run_csv(const RunRecord& run) {
    std::map<Index, EvalEvent> validation;
    for (const RunEvent& event : run.events) {
        if (const auto* each = std::get_if<EvalEvent>(&event)) {
            validation[each->step] = *each;
        }
    }
    const TrainResult result = run.result();
    const std::string basis = basis_of(result);
    std::vector<Cell> header{"step",   "loss",    "val_loss",   "grad_norm", "lr",
                             "tokens", "seconds", "loss_scale", "skipped",   "basis"};
    for (const auto& [name, value] : result.recent_metrics) {
        header.insert(header.end(), {name, "val_" + name});
    }
    const auto line = [&](Index step, std::vector<Cell> cells, const Metrics& metrics) {
        const auto cell = [](std::optional<double> value) { return value ? Cell(*value) : Cell{}; };
        const bool is_validated = validation.contains(step);
        cells[2] = cell(is_validated ? std::optional(validation[step].loss) : std::nullopt);
        for (const auto& [name, value] : result.recent_metrics) {
            cells.insert(cells.end(),
                         {cell(find_metric(metrics, name)),
                          cell(is_validated ? find_metric(validation[step].metrics, name) : std::nullopt)});
        }
        return csv_line(cells);
    };
    std::string csv = csv_line(header);
    if (validation.contains(0)) {
        csv += line(0, {Index{0}, {}, {}, {}, {}, {}, {}, {}, {}, basis}, {});
    }
    for (const RunEvent& event : run.events) {
        if (const auto* step = std::get_if<StepEvent>(&event)) {
            csv += line(step->step,
                        {step->step,
                         step->loss,
                         {},
                         step->grad_norm,
                         step->lr,
                         step->tokens,
                         step->seconds,
                         step->loss_scale,
                         step->skipped(),
                         basis},
                        step->metrics);
        }
    }
    return csv;
}

} // namespace vernier
