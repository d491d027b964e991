#pragma once

#include "engine/formats/json.h"
#include "engine/formats/named.h"
#include "engine/runtime/tuning.h"

namespace vernier {

/// What a training job does otherwise than by default, to be faster.
struct Tuning {
    KernelTuning kernels;
    std::optional<bool> keeps_low_precision_copies; ///< In place of the policy's choice, which gives the same results.

    bool operator==(const Tuning&) const = default;
};

/// The name may be "off". These throw an Error that names the file, the place and the cause.
Tuning load_tuning(const Named<Tuning>& source);
Tuning parse_tuning(const std::string& json, const std::string& place = "the tuning");
Tuning read_tuning(const JsonView& root);

/// With no file to lose: "off", or else the tuning itself.
Named<Tuning> tuning_source(const Tuning& tuning);
Json tuning_json(const Tuning& tuning);
/// Throws an Error if save_tuning() would destroy something else, or what a newer release wrote.
void require_tuning_or_nothing(const fs::path& path);
/// Atomic.
void save_tuning(const fs::path& path, const Tuning& tuning);

} // namespace vernier
