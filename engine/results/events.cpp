#include "engine/results/events.h"

#include "engine/formats/policy_file.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace vernier {
namespace {

/// In the order of StepEvent::Skip.
constexpr std::array<std::string_view, 4> skip_names{"", "no_targets", "nonfinite", "outlier"};

Json with_metrics(Json line, const Metrics& metrics) {
    if (!metrics.empty()) {
        line["metrics"] = metrics;
    }
    return line;
}

Json event_json(const StepEvent& event) {
    Json line{{"type", "step"},
              {"step", event.step},
              {"loss", event.loss},
              {"grad_norm", event.grad_norm},
              {"lr", event.lr},
              {"tokens", event.tokens},
              {"all_tokens", event.all_tokens},
              {"seconds", event.seconds},
              {"loss_scale", event.loss_scale},
              {"skipped", event.skipped()}};
    if (event.skipped()) {
        line["skipped_for"] = skip_names.at(static_cast<std::size_t>(event.skip));
    }
    if (event.outlier) {
        line["outlier"] = true;
    }
    if (event.emulated) {
        line["arithmetic"] = *event.emulated ? "emulated" : "native";
    }
    return with_metrics(line, event.metrics);
}

Json event_json(const NonFiniteEvent& event) {
    return {{"type", "nonfinite"},
            {"step", event.step},
            {"tensor", event.tensor},
            {"phase", name_of(event.phase)},
            {"dtype", name_of(event.dtype)},
            {"rows", event.rows},
            {"cause", event.cause},
            {"advice", event.advice},
            {"fix", event.fix ? Json::parse(policy_text(*event.fix)) : Json()}};
}

Json event_json(const EvalEvent& event) {
    return with_metrics({{"type", "eval"}, {"step", event.step}, {"loss", event.loss}, {"tokens", event.tokens}},
                        event.metrics);
}

double number_or_nan(const JsonView& value) {
    return value ? value.number() : std::nan("");
}

StepEvent::Skip read_skip(const JsonView& line) {
    if (!line["skipped"].boolean()) {
        return StepEvent::Skip::No;
    }
    // A line that gives no cause is of a step without targets.
    const auto* found = std::find(skip_names.begin() + 1, skip_names.end(), line["skipped_for"].text_or(""));
    return found == skip_names.end() ? StepEvent::Skip::NoTargets
                                     : static_cast<StepEvent::Skip>(found - skip_names.begin());
}

NonFiniteEvent read_non_finite(const JsonView& line) {
    const std::optional<Phase> phase = phase_named(line["phase"].text());
    if (!phase) {
        throw line["phase"].unexpected("forward or backward");
    }
    return {.step = line["step"].integer(),
            .tensor = line["tensor"].text(),
            .phase = *phase,
            .dtype = dtype_named(line["dtype"].text_or("")).value_or(DType::F32),
            .rows = line["rows"] ? line["rows"].integers() : std::vector<Index>{},
            .cause = line["cause"].text_or(""),
            .advice = line["advice"].text_or(""),
            .fix = line["fix"] ? std::optional(read_policy(line["fix"])) : std::nullopt};
}

} // namespace

std::string to_line(const RunEvent& event) {
    return to_text(std::visit([](const auto& each) { return event_json(each); }, event));
}

std::optional<RunEvent> read_event(const JsonView& line) {
    const std::string& type = line["type"].text();
    if (type == "step") {
        return StepEvent{line["step"].integer(),
                         number_or_nan(line["loss"]),
                         number_or_nan(line["grad_norm"]),
                         line["lr"].number(),
                         line["tokens"].integer(),
                         line["seconds"].number(),
                         line["loss_scale"] ? line["loss_scale"].number() : 1,
                         read_skip(line),
                         line["outlier"].boolean_or(false),
                         line[line["all_tokens"] ? "all_tokens" : "tokens"].integer(),
                         line["arithmetic"] ? std::optional(line["arithmetic"].text() == "emulated") : std::nullopt,
                         read_metrics(line["metrics"])};
    }
    if (type == "nonfinite") {
        return read_non_finite(line);
    }
    if (type == "eval") {
        return EvalEvent{line["step"].integer(), number_or_nan(line["loss"]), line["tokens"].integer(),
                         read_metrics(line["metrics"])};
    }
    return std::nullopt;
}

std::string describe(const NonFiniteEvent& diagnosis) {
    constexpr std::size_t most_rows = 16;
    const std::span shown = std::span(diagnosis.rows).first(std::min(diagnosis.rows.size(), most_rows));
    const std::string rows =
        fmt::format(", on row{} {}{} of the data", shown.size() > 1 ? "s" : "", fmt::join(shown, ", "),
                    shown.size() < diagnosis.rows.size() ? " and others" : "");
    return fmt::format("The first tensor that is not finite is {}, in the {} pass{}. {}", diagnosis.tensor,
                       name_of(diagnosis.phase), shown.empty() ? "" : rows, diagnosis.cause);
}

} // namespace vernier
