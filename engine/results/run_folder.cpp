#include "engine/results/run_folder.h"

#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"
#include "engine/results/run_tail.h"

namespace vernier {
namespace {

/// For a log that does not say. Where its device may have had the types, they count as emulated all the same.
bool may_be_emulated(const RunOptions& options) {
    const Policy policy = load_policy(options.policy);
    const auto is_narrow = [](const Choices& choices) {
        return std::ranges::any_of(
            choices, [](const auto& each) { return !is_storage(each.first) && each.second != DType::F32; });
    };
    const bool multiplies_narrow =
        is_narrow(policy.defaults) || std::ranges::any_of(policy.rules, is_narrow, &Rule::choices);
    return multiplies_narrow && (options.device != "cuda" || options.gemm == "plain");
}

} // namespace

TrainResult RunRecord::result() const {
    TrainResult sum;
    std::optional<bool> emulated;
    for (const RunEvent& event : events) {
        sum.add(event);
        if (const auto* step = std::get_if<StepEvent>(&event)) {
            emulated = std::max(emulated, step->emulated);
        }
        if (const auto* validation = std::get_if<EvalEvent>(&event);
            validation != nullptr && validation->step == kept_step) {
            sum.kept = *validation;
        }
    }
    if (kept_step == sum.steps) {
        sum.kept.reset();
    }
    sum.emulated = emulated ? *emulated : may_be_emulated(options);
    return sum;
}

RunRecord read_run(const fs::path& path) {
    RunRecord run{read_run_options(path / run_options_file)};
    RunTail tail(path);
    for (std::vector<RunEvent> part = tail.next_events(); !part.empty(); part = tail.next_events()) {
        std::ranges::move(part, std::back_inserter(run.events));
    }
    run.measured_bytes = measured_bytes_of(path);
    if (run.measured_bytes) {
        const JsonDocument end = JsonDocument::load(path / memory_file);
        run.kept_step = end.root()["kept_step"] ? std::optional(end.root()["kept_step"].integer()) : std::nullopt;
    }
    return run;
}

std::optional<Index> measured_bytes_of(const fs::path& run) {
    if (!path_exists(run / memory_file)) {
        return std::nullopt;
    }
    const JsonDocument record = JsonDocument::load(run / memory_file);
    refuse_newer_version(record.root()["version"], memory_version);
    return record.root()["measured_bytes"].integer();
}

} // namespace vernier
