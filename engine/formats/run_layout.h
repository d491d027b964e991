#pragma once

// Where things lie in a run's folder.

#include "engine/formats/files.h"

#include <optional>

namespace vernier {

inline constexpr std::string_view run_format = "vernier-run";
inline constexpr const char* run_options_file = "run.json";
inline constexpr const char* events_file = "events.jsonl";
inline constexpr const char* numerics_file = "numerics.jsonl";
inline constexpr const char* memory_file = "memory.json";
inline constexpr const char* inputs_file = "inputs.json";
inline constexpr std::string_view inputs_format = "vernier-inputs";
inline constexpr const char* reference_file = "reference.safetensors";
inline constexpr const char* lock_file = ".lock";
/// Where a demo keeps its model and data.
inline constexpr const char* demo_folder = "demo";

inline bool is_run(const fs::path& path) {
    return path_exists(path / run_options_file);
}

/// Where a run saves its model.
inline fs::path model_folder(const fs::path& run) {
    return run / "model";
}

/// Where a run with LoRA saves its adapter instead.
inline fs::path adapter_folder(const fs::path& run) {
    return run / "adapter";
}

/// Whichever of the two it has saved.
inline std::optional<fs::path> saved_by(const fs::path& run) {
    const fs::path folder = path_exists(adapter_folder(run)) ? adapter_folder(run) : model_folder(run);
    return path_exists(folder) ? std::optional(folder) : std::nullopt;
}

/// Where a run keeps the inputs that it took from another run, which may replace or remove its own.
inline fs::path sources_folder(const fs::path& run) {
    return run / "sources";
}

inline fs::path checkpoints_folder(const fs::path& run) {
    return run / "checkpoints";
}

/// Where a run that stopped being finite saves the policy that fixes it.
inline fs::path fixed_policy_file(const fs::path& run) {
    return run / "fixed-policy.json";
}

} // namespace vernier
