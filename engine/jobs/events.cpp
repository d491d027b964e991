#include "engine/jobs/events.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace vernier {
namespace {

Json json_of(const StepEvent& event) {
    return {
        {"type", "step"},          {"step", event.step},     {"loss", event.loss},       {"grad_norm", event.grad_norm},
        {"lr", event.lr},          {"tokens", event.tokens}, {"seconds", event.seconds}, {"loss_scale", 1.0},
        {"skipped", event.skipped}};
}

Json json_of(const EvalEvent& event) {
    return {{"type", "eval"}, {"step", event.step}, {"loss", event.loss}, {"tokens", event.tokens}};
}

double number_or_nan(const JsonView& value) {
    return value ? value.number() : std::nan("");
}

} // namespace

std::string to_line(const RunEvent& event) {
    return to_text(std::visit([](const auto& each) { return json_of(each); }, event));
}

std::optional<RunEvent> read_event(const JsonView& line) {
    const std::string& type = line["type"].text();
    if (type == "step") {
        return StepEvent{line["step"].integer(),   number_or_nan(line["loss"]), number_or_nan(line["grad_norm"]),
                         line["lr"].number(),      line["tokens"].integer(),    line["seconds"].number(),
                         line["skipped"].boolean()};
    }
    if (type == "eval") {
        return EvalEvent{line["step"].integer(), number_or_nan(line["loss"]), line["tokens"].integer()};
    }
    return std::nullopt;
}

} // namespace vernier
