#pragma once

#include "engine/backends/cpu/machine.h"

#include <optional>
#include <string>

namespace vernier::cpu {

/// What OpenBLAS was measured to add to a process's peak for each thread that calls it, with a margin.
constexpr Index cblas_bytes_per_thread = Index{10} << 20;

/// Loads a provider's CBLAS library on first use, and says why if that fails. It is not linked, so a process that does
/// not ask for it neither needs it nor pays for its threads and buffers.
std::optional<std::string> cblas_unavailable(Provider provider);

/// The same contracts as the KernelSet's two, on the calling thread. The library must be available.
Index cblas_scratch_floats(const kernels::Gemm& problem);
void cblas_gemm(Provider provider, const kernels::Gemm& problem, const kernels::KernelSet& set, float* scratch);

} // namespace vernier::cpu
