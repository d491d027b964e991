#pragma once

/// Marks a function that the CPU's backend and CUDA's kernels both compile.
#if defined(__CUDACC__)
#define VERNIER_PORTABLE __device__
#else
#define VERNIER_PORTABLE
#endif
