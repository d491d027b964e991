#include "engine/train/post_mortem.h"

#include "engine/core/rounding.h"
#include "engine/formats/policy_file.h"
#include "engine/formats/run_layout.h"
#include "engine/models/network_model.h"
#include "engine/models/open_model.h"
#include "engine/options/option_subsets.h"
#include "engine/results/events.h"
#include "engine/runtime/transfer.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"
#include "engine/train/reference.h"
#include "engine/train/trial.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

struct Remedy {
    std::string change; ///< "pin x to bf16"
    Policy policy;
};

using Magnitudes = std::map<std::string, double>;

/// A run's scale backs off to the floor before it gives up, so a step that is finite there is one that it can take.
Policy on_floor(Policy policy) {
    if (policy.loss_scaling) {
        policy.loss_scaling->initial = policy.loss_scaling->floor;
    }
    return policy;
}

/// Each tensor's largest magnitude in fp32, over all micro-batches. Empty if the step is not finite even so.
std::optional<Magnitudes> true_magnitudes(Trial& trial, Index step, std::span<const Row> rows) {
    Probes probes(trial.executable());
    Magnitudes largest;
    // Probes see a step's last micro-batch, so each is made the last in turn.
    for (const MicroBatch& batch : micro_batches_of(rows, trial.executable().shape())) {
        if (trial.run(step, rows.first(batch.end()), &probes).skip == StepEvent::Skip::NonFinite) {
            return std::nullopt;
        }
        for (const auto& [value, numerics] : probes.readings()) {
            largest[numerics.name] = std::max(largest[numerics.name], numerics.largest);
        }
    }
    return largest;
}

/// The tensors that are too large for fp16 and are stored or multiplied in it, each with a type that has the range.
std::map<std::string, DType> needed_pins(const Plan& plan, const Magnitudes& largest) {
    // Rounding upstream moves a value by a little, which may be enough to carry it over.
    const double limit = 0.98 * format_of(DType::F16).largest;
    std::map<std::string, DType> pins;
    const auto check = [&](ValueId id, bool multiplied_in_fp16) {
        const Decision* decision = plan.decisions.of(plan.graph[id].name);
        const auto found = decision != nullptr ? largest.find(decision->site.name) : largest.end();
        if (found != largest.end() && found->second > limit && (decision->dtype == DType::F16 || multiplied_in_fp16)) {
            pins[found->first] = decision->dtype == DType::F32 ? DType::F32 : DType::BF16;
        }
    };
    for (const ValueId id : plan.graph.value_ids()) {
        check(id, false);
    }
    for (const Node& node : plan.graph.nodes()) {
        for (const Index i : node.op->product_operands()) {
            check(node.inputs[i], node.arithmetic.input == DType::F16);
        }
    }
    return pins;
}

std::string describe_pins(const std::map<std::string, DType>& pins, const std::string& first) {
    constexpr std::size_t most_named = 4;
    std::vector<std::string> parts;
    for (const auto& [name, dtype] : pins) {
        parts.insert(name == first ? parts.begin() : parts.end(), fmt::format("{} to {}", name, name_of(dtype)));
    }
    parts.resize(std::min(parts.size(), most_named));
    return fmt::format("pin {}{}", fmt::join(parts, ", "),
                       pins.size() > most_named ? fmt::format(" and {} more", pins.size() - most_named) : "");
}

/// bf16 has fp32's range in fp16's memory.
void widen_range(Choices& choices) {
    for (auto& [aspect, dtype] : choices) {
        if (dtype == DType::F16) {
            dtype = aspect == Aspect::Accumulation ? DType::F32 : DType::BF16;
        }
    }
}

/// A rule that takes fp16 out of one module. Its choices are empty if there is none in it.
Rule rule_for(const Plan& plan, const std::string& module) {
    Rule rule{.module = module};
    for (const Decision& decision : plan.decisions.all) {
        if (decision.site.place.module == module && decision.dtype == DType::F16) {
            rule.choices[decision.site.aspect] = DType::F16;
        }
    }
    widen_range(rule.choices);
    return rule;
}

Policy without_fp16(Policy policy) {
    widen_range(policy.defaults);
    for (Rule& rule : policy.rules) {
        widen_range(rule.choices);
    }
    for (auto& [name, dtype] : policy.pins) {
        dtype = dtype == DType::F16 ? DType::BF16 : dtype;
    }
    policy.loss_scaling.reset();
    return policy;
}

/// The smallest change first.
std::vector<Remedy> candidates(const Plan& failed, const std::string& tensor, const Magnitudes& largest) {
    std::vector<Remedy> all;
    Policy policy = failed.policy;
    policy.notes.clear();
    if (const std::map<std::string, DType> pins = needed_pins(failed, largest); !pins.empty()) {
        for (const auto& [name, dtype] : pins) {
            policy.pins[name] = dtype;
        }
        all.push_back({describe_pins(pins, tensor), policy});
    }
    const auto first =
        std::ranges::find(failed.decisions.all, tensor, [](const Decision& each) { return each.site.name; });
    const Rule rule = first != failed.decisions.all.end() ? rule_for(failed, first->site.place.module) : Rule{};
    if (!rule.module.empty() && !rule.choices.empty()) {
        policy.rules.push_back(rule);
        all.push_back(
            {fmt::format("{}take fp16 out of {}", all.empty() ? "" : all.back().change + ", and ", rule.module),
             policy});
    }
    if (const Policy wide = without_fp16(failed.policy); wide != failed.policy) {
        all.push_back({"use bf16 wherever the policy has fp16, and no loss scaling", wide});
    }
    all.push_back({"train in fp32", load_policy("fp32")});
    return all;
}

/// Outside training a network may compute something else, as a batch norm does, so a finite step is not enough.
bool evaluates_finitely(const Workload& workload, const Policy& policy, std::span<const Row> rows,
                        const Monitor& monitor) {
    if (network_of(*workload.model) == nullptr) {
        return true;
    }
    QuietMonitor quietly(monitor);
    LoadedModel loaded(workload, Planner(workload, monitor).with_policy(policy).compile({Purpose::Evaluate}), quietly);
    Feeder feeder(loaded[0]);
    return std::ranges::all_of(micro_batches_of(rows, loaded[0].shape()), [&](const MicroBatch& batch) {
        feeder.feed(batch);
        loaded[0].run();
        return std::isfinite(read_doubles(loaded[0], loaded[0].find(port::loss))[0]);
    });
}

/// Looks for the smallest change to the workload's policy that makes the diagnosed step finite.
/// `failed` is the training plan that was running, and the workload's weights are those that it had.
///
/// The step is first replayed in fp32, which shows how large each tensor really is. The changes then tried are: pinning
/// the tensors that do not fit their types; a rule for the first tensor's module too; bf16 for every fp16; fp32. The
/// first whose replay is finite is the fix. There is none if even fp32 fails.
std::optional<Remedy> find_remedy(const Workload& workload, const Plan& failed, std::span<const Row> rows,
                                  const NonFiniteEvent& diagnosis, Monitor& monitor) {
    std::optional<Magnitudes> largest;
    {
        Trial wide(workload, on_floor({.loss_scaling = failed.policy.loss_scaling}), monitor);
        largest = true_magnitudes(wide, diagnosis.step, rows);
    }
    for (const auto& [change, policy] : candidates(failed, diagnosis.tensor, largest.value_or(Magnitudes{}))) {
        // Where fp32 overflows too, only doing without the loss scale can help.
        if ((largest || (failed.policy.loss_scaling && !policy.loss_scaling)) &&
            Trial(workload, on_floor(policy), monitor).run(diagnosis.step, rows).skip != StepEvent::Skip::NonFinite &&
            evaluates_finitely(workload, policy, rows, monitor)) {
            return Remedy{change, policy};
        }
    }
    return std::nullopt;
}

} // namespace

void PostMortem::save(const Model& model, const WeightSource& weights, const fs::path& folder, ExportOptions saving) {
    folder_ = folder;
    try {
        export_model(model, weights, folder, saving, *monitor_);
    } catch (const Error& error) {
        not_saved_ = error.what();
    }
    if (!divergence_.has_trained) {
        replay_ = options_;
    } else if (not_saved_.empty() && saving.dtype == DType::F32) {
        replay_from(folder);
    } else if (not_saved_.empty()) {
        try {
            saving.dtype = DType::F32;
            const fs::path copy = exact_copy_.emplace().path() / "model";
            export_model(model, weights, copy, saving, *monitor_);
            replay_from(copy);
        } catch (const Error& error) {
            monitor_->warn(error.what());
        }
    }
}

void PostMortem::replay_from(const fs::path& folder) {
    RunOptions& replay = replay_.emplace(options_);
    (replay.lora ? replay.adapter : replay.model) = folder;
}

Error PostMortem::conclude(const PlanReport& failed, RunWriter& writer) {
    NonFiniteEvent& diagnosis = divergence_.diagnosis;
    look_for_fix(failed);
    if (!divergence_.rate_advice.empty()) { // A wider type would only let the run go wrong for longer.
        diagnosis.advice = divergence_.rate_advice + " " + diagnosis.advice;
    }
    writer.log(diagnosis);
    monitor_->logged(diagnosis);
    std::string advice = diagnosis.advice;
    if (diagnosis.fix) {
        save_policy(fixed_policy_file(options_.out), *diagnosis.fix);
        advice += fmt::format(" To apply it: --policy {}", fixed_policy_file(options_.out).string());
    }
    return unmet("{}: the run diverged at step {}: {}.\n{}\n{}\n{}.", options_.out, diagnosis.step, divergence_.symptom,
                 describe(diagnosis), advice, what_was_saved());
}

void PostMortem::look_for_fix(const PlanReport& failed) {
    NonFiniteEvent& diagnosis = divergence_.diagnosis;
    const std::string_view otherwise = divergence_.has_trained ? "try a lower --lr" : "check the model's weights";
    if (!replay_) {
        diagnosis.advice = fmt::format("There are no saved weights to replay the step with; {}.", otherwise);
        return;
    }
    RunOptions replay = without_data(*replay_);
    // In the run's own batches, which decide dropout's masks.
    replay.batch = failed.shape.rows;
    replay.accumulate = ceil_div(options_.rows_per_step(), replay.batch);
    replay.step_rows.reset();
    replay.ranks = 1;
    std::optional<RowLengths> lengths = failed.lengths;
    if (lengths) { // Validation rows can make a larger batch than any that is trained on.
        lengths->largest_batch = std::max(lengths->largest_batch, Index{replay.batch} * lengths->longest);
    }
    try {
        Monitor quiet;
        const Workload workload = open_workload(replay, quiet, {.trains = true, .lengths = lengths});
        bind_weights(workload, quiet);
        load_reference(*workload.objective, options_.out);
        if (const std::optional<Remedy> remedy =
                find_remedy(workload, *failed.plan, divergence_.rows, diagnosis, *monitor_)) {
            diagnosis.advice = fmt::format(
                "The smallest change found that makes this step finite, checked by replaying it: {}.", remedy->change);
            diagnosis.fix = remedy->policy;
        } else {
            diagnosis.advice =
                fmt::format("The step is not finite in fp32 either, so no policy can help; {}.", otherwise);
            weights_are_at_fault_ = true;
        }
    } catch (const Error& error) {
        diagnosis.advice = fmt::format(
            "The search for a fix, which replays the step in wider types, ended early: {}. Without one, {}.",
            error.what(), otherwise);
    }
}

std::string PostMortem::what_was_saved() const {
    if (!not_saved_.empty()) {
        return not_saved_;
    }
    return fmt::format("{} are in {}",
                       weights_are_at_fault_ ? "The weights that fail in this way, each of them finite,"
                                             : "The last good weights",
                       folder_.string());
}

} // namespace vernier
