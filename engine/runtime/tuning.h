#pragma once

#include "engine/runtime/target.h"

namespace vernier {

/// The settings of each kind of node that has any, by form_of().
using KernelTuning = std::map<std::string, Settings>;

/// All that a kernel's speed can depend on, so like layers have one form. The text is stored in tuning files and runs:
/// "matmul a x b^T: bf16[8, 64], bf16[32, 64] -> fp32[8, 32] in bf16".
std::string form_of(const Op& op, const Signature& types);
/// Whether a tuning has this use of an op, with or without operands in panels.
bool names_in_any_layout(const KernelTuning& tuning, const Op& op, const Signature& types);

/// "provider=cblas split=rows", or "default".
std::string to_string(const Settings& settings);

/// What the target selects with these settings. It is Unsupported if one of them is not among the node's alternatives.
Selection select_tuned(const Target& target, const Op& op, const Signature& types, const Settings& settings);

} // namespace vernier
