#pragma once

// What cuBLASLt's manual allows. Where it promises nothing, these refuse: what passes here should pass on any GPU.

#include "tests/simt/cublaslt_problem.h"

namespace vernier::simt::blas {

/// What the heuristic can see: types, shapes and the epilogue.
void check_description(const Problem& problem, int capability);

/// What only the product can see: the addresses of its matrices and of its workspace.
void check_addresses(const Problem& problem, Span workspace);

bool is_aligned(const void* address, std::int64_t bytes);

} // namespace vernier::simt::blas
