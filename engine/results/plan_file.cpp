#include "engine/results/plan_file.h"

#include "engine/formats/gpu_file.h"
#include "engine/formats/json_optional.h"
#include "engine/formats/policy_file.h"
#include "engine/results/plan_report.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

Json json_of(const Plan& plan, ValueId id) {
    const Value& value = plan.graph[id];
    const Decision* decision = plan.decisions.of(value.name);
    return {{"name", value.name},
            {"dtype", name_of(value.type.dtype)},
            {"rule", decision != nullptr ? Json(decision->reason) : Json()},
            {"shape", value.type.shape.extents()},
            {"role", name_of(value.role)},
            {"module", value.origin.module},
            {"slot", plan.slot_of_value[index_of(id)]}};
}

Json json_of(const Node& node, const Step& step) {
    const bool multiplies = !node.op->product_operands().empty();
    return {{"op", node.op->name()},
            {"attributes", node.op->attributes()},
            {"inputs", node.inputs},
            {"outputs", node.outputs},
            {"module", node.origin.module},
            {"phase", name_of(node.origin.phase)},
            {"sources", node.origin.sources},
            {"matmul_input", multiplies ? Json(input_name(node.arithmetic.input)) : Json()},
            {"accumulation", multiplies ? Json(name_of(node.arithmetic.accumulation)) : Json()},
            {"recomputed", node.origin.recomputed},
            {"kernel", step.kernel.name},
            {"reason", step.kernel.reason},
            {"settings", step.kernel.settings},
            {"flops", step.cost.flops},
            {"bytes", step.cost.bytes},
            {"workspace_slot", or_null(step.workspace_slot)}};
}

Json json_of(const Slot& slot) {
    return {{"arena", name_of(slot.arena)},  {"offset", slot.offset},       {"bytes", slot.bytes},
            {"first_step", slot.first_step}, {"last_step", slot.last_step}, {"values", slot.values}};
}

Json json_of_peak(const Plan& plan, const Explanation& why) {
    constexpr Index most_listed = 10;
    Json largest = Json::array();
    for (const Slot* slot : std::span(why.live).first(std::min(most_listed, std::ssize(why.live)))) {
        largest.push_back({{"name", plan.name_of(*slot)}, {"bytes", slot->bytes}});
    }
    return {
        {"step", why.peak_step}, {"name", why.peak_name}, {"largest", largest}, {"unshared_bytes", why.unshared_bytes}};
}

Json json_of_savings(const PlanReport& report, const Explanation& why) {
    Json recomputed = Json::array();
    for (const auto& [name, steps, bytes, flops] : why.recomputed) {
        recomputed.push_back({{"name", name}, {"steps", steps}, {"bytes", bytes}, {"flops", flops}});
    }
    const std::optional<Index>& loss_rows = report.plan->loss_rows;
    return {{"recomputed", recomputed},
            {"recomputed_flops", why.recomputed_flops},
            {"recomputed_time_share", why.recomputed_share},
            {"loss_rows", or_null(loss_rows)},
            {"pass_rows", report.shape.rows},
            {"passes", static_cast<Index>(std::ceil(report.load.micro_batches))}};
}

} // namespace

Json plan_summary(const PlanReport& report) {
    const Plan& plan = *report.plan;
    const Explanation why(plan, report.load);
    Json suggestions = Json::array();
    for (const Suggestion& each : report.suggestions) {
        suggestions.push_back({{"flags", each.flags}, {"needed_bytes", each.needed_bytes}});
    }
    Json arenas;
    for (const Arena arena : all_arenas) {
        const ArenaLayout& layout = plan.arenas[arena];
        arenas[std::string(name_of(arena))] = {{"bytes", layout.bytes},
                                               {"live_peak_bytes", layout.live_peak_bytes},
                                               {"peak_step", layout.peak_step},
                                               {"packing", layout.packing}};
    }
    return {{"basis", "predicted"},
            {"family", report.family},
            {"parameters", report.parameters},
            {"trained_parameters", report.trained_parameters},
            {"device", plan.device.name},
            {"threads", plan.device.threads},
            {"batch", report.options.batch},
            {"seq", report.options.seq.value_or(0)},
            {"chunk", or_null(report.options.chunk)},
            {"alignment", plan.alignment},
            {"arithmetic", plan.is_emulated() ? "emulated" : "native"},
            {"tuned_steps", plan.tuned_steps()},
            {"arenas", arenas},
            {"total_bytes", plan.total_bytes()},
            {"process_bytes", report.process_bytes},
            {"device_bytes", report.device_bytes},
            {"card", plan.device.gpu ? Json::parse(gpu_text(*plan.device.gpu)) : Json()},
            {"streams", plan.device.streams},
            {"budget_bytes", report.budget_bytes},
            {"peak", json_of_peak(plan, why)},
            {"savings", json_of_savings(report, why)},
            {"smallest_bytes", or_null(report.smallest_bytes)},
            {"fits", report.fits()},
            {"flops", plan.total_cost(report.load).flops},
            {"micro_batch_tokens", report.shape.is_ragged() ? Json(report.shape.tokens) : Json()},
            {"suggestions", suggestions}};
}

Json plan_in_full(const PlanReport& report) {
    const Plan& plan = *report.plan;
    Json file = plan_summary(report);
    file["format"] = plan_format;
    file["version"] = plan_version;
    file["policy"] = Json::parse(policy_text(plan.policy));
    for (const ValueId id : plan.graph.value_ids()) {
        file["values"].push_back(json_of(plan, id));
    }
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        file["steps"].push_back(json_of(plan.graph.nodes()[i], plan.steps[i]));
    }
    file["tasks"] = Json::array();
    for (const Task& task : plan.tasks) {
        file["tasks"].push_back({{"steps", task.steps}, {"stream", task.stream}, {"waits", task.waits}});
    }
    for (const Slot& slot : plan.slots) {
        file["slots"].push_back(json_of(slot));
    }
    for (const Output& output : plan.graph.outputs()) {
        file["outputs"][output.name] = output.value;
    }
    for (const Update& update : plan.graph.updates()) {
        file["updates"].push_back({{"state", update.state}, {"next", update.next}});
    }
    return file;
}

Json plan_time(const std::optional<StepPrediction>& prediction) {
    if (!prediction) {
        return {{"predicted_step_seconds", nullptr}, {"predicted_from", nullptr}};
    }
    return {{"predicted_step_seconds", prediction->seconds},
            {"predicted_from", prediction->source == StepPrediction::Source::DataSheet ? "data sheet" : "calibration"}};
}

Json plan_tensors(const Plan& plan) {
    Json tensors = Json::array();
    for (const Decision& each : plan.decisions.all) {
        tensors.push_back({{"name", each.site.name},
                           {"class", name_of(each.site.aspect)},
                           {"module", each.site.place.module},
                           {"op", each.site.place.kind},
                           {"dtype", each.type_name()},
                           {"bytes", each.bytes()},
                           {"rule", each.reason}});
    }
    return tensors;
}

} // namespace vernier
