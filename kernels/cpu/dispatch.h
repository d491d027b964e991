#pragma once

#include "kernels/cpu/kernels.h"

#include <span>
#include <string_view>

namespace vernier::kernels {

struct InstructionSet {
    std::string_view name;
    bool available; ///< On this processor.
    const KernelSet* kernels;
    /// The unit for bf16 that this processor has beside it, or else Fma. AMX needs the system's leave, and is not
    /// named.
    Unit bf16_unit = Unit::Fma;
    bool is_bf16_faster = false;   ///< Than widening to fp32.
    Unit integer_unit = Unit::Fma; ///< For weights in blocks. Fma if none is faster.
};

/// The instruction sets in this build, fastest first. The last is always available.
std::span<const InstructionSet> instruction_sets();

/// While it lives, this thread treats subnormal floats as zero. Softmax tails and decayed moments are full of them,
/// and many processors take a hundred cycles over each.
class FlushSubnormals {
public:
    FlushSubnormals();
    ~FlushSubnormals();
    FlushSubnormals(const FlushSubnormals&) = delete;
    FlushSubnormals& operator=(const FlushSubnormals&) = delete;

private:
    std::uint64_t saved_;
};

} // namespace vernier::kernels
