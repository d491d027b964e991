#pragma once

#include "engine/backends/gpu/program.h"

#include <map>
#include <memory>

#include <cuda_runtime_api.h>

struct cublasLtContext;

namespace vernier::cuda {

/// Matrix products through cuBLASLt. Products of the same form share their descriptors and their algorithm.
class Blas {
public:
    class Algorithm;

    Blas();
    ~Blas();
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;

    /// Null if cuBLASLt offers none. It is valid as long as this is. Of the activations, it can have the tanh GELU.
    /// `rank` passes over so many of the heuristic's first choices, as far as it has more.
    [[nodiscard]] Algorithm* find(const gpu::Gemm& gemm, Index rank = 0);
    /// `algorithm` was found for this product.
    void enqueue(Algorithm& algorithm, const gpu::Gemm& gemm, cudaStream_t stream);

private:
    cublasLtContext* handle_ = nullptr;
    std::map<std::vector<Index>, std::unique_ptr<Algorithm>> algorithms_;
};

} // namespace vernier::cuda
