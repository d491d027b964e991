#pragma once

#include "kernels/common/launches.h"

#include <cuda_runtime_api.h>

namespace vernier::kernels::cuda {

using namespace gpu; // NOLINT(google-build-using-namespace): these are the kernels' arguments

/// Puts one of the alternatives of Launch on a stream. A failure shows in cudaGetLastError(). Each is specialised after
/// its kernels.
template <class Arguments>
void enqueue(const Arguments& arguments, cudaStream_t stream);

} // namespace vernier::kernels::cuda
