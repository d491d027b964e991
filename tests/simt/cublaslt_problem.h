#pragma once

// A call of cuBLASLt as plain values, which outlive the descriptors that they were read from.

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <cublasLt.h>

namespace vernier::simt::blas {

/// Thrown within the model, and returned as a status at its edge.
struct Refusal : std::runtime_error {
    Refusal(cublasStatus_t code, const std::string& rule) : std::runtime_error(rule), status(code) {}
    cublasStatus_t status;
};

/// These refuse as an invalid value, and as not supported.
void require_valid(bool holds, const std::string& rule);
void require_supported(bool holds, const std::string& rule);

std::int64_t size_of(cudaDataType type);
bool is_fp8(cudaDataType type);

/// Column-major matrices, as they are stored. Strides count elements.
struct Layout {
    cudaDataType type = CUDA_R_32F;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t leading = 0;
    std::int64_t batches = 1;
    std::int64_t batch_stride = 0;

    bool operator==(const Layout&) const = default;
};

struct Span {
    std::byte* address = nullptr;
    std::size_t bytes = 0;
};

struct Matrix : Layout {
    std::byte* data = nullptr;

    std::byte* at(std::int64_t batch, std::int64_t row, std::int64_t column) const;
    /// Exactly the bytes of the elements. What lies between columns may belong to something else.
    std::vector<Span> spans() const;
};

/// D = epilogue(alpha * scale_a * scale_b * op(A) * op(B) + beta * C + bias)
struct Problem {
    cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
    cudaDataType scale_type = CUDA_R_32F;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
    bool transpose_a = false;
    bool transpose_b = false;
    bool fast_accumulation = false;
    Matrix a, b, c, d, bias;
    float* scale_a = nullptr;
    float* scale_b = nullptr;
    float alpha = 1;
    float beta = 0;

    std::int64_t depth() const { return transpose_a ? a.rows : a.columns; }
    bool adds_bias() const { return (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0; }

    std::vector<Span> inputs() const;
    std::vector<Span> outputs() const;
};

/// All but alpha, beta and the addresses of A to D. Refuses the features that the model lacks.
Problem read_problem(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                     cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d);

template <typename Value, typename Descriptor, typename Name>
Value attribute(cublasStatus_t (*get)(Descriptor, Name, void*, std::size_t, std::size_t*), Descriptor descriptor,
                Name name) {
    Value value{}; // NOLINT(bugprone-invalid-enum-default-initialization): `get` writes it
    std::size_t written = 0;
    require_valid(get(descriptor, name, static_cast<void*>(&value), sizeof(Value), &written) == CUBLAS_STATUS_SUCCESS,
                  "a descriptor must be one that the library made");
    return value;
}

} // namespace vernier::simt::blas
