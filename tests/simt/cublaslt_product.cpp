#include "tests/simt/cublaslt_product.h"

#include <bit>
#include <cmath>
#include <cstring>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

namespace vernier::simt::blas {
namespace {

template <typename Element>
float load_as(const void* address) {
    Element element{};
    std::memcpy(static_cast<void*>(&element), address, sizeof(Element));
    return static_cast<float>(element);
}

template <typename Element>
void store_as(void* address, double value) {
    const Element element(static_cast<float>(value));
    std::memcpy(address, &element, sizeof(Element));
}

void store(cudaDataType type, void* address, double value) {
    switch (type) {
    case CUDA_R_16F:
        return store_as<__half>(address, value);
    case CUDA_R_16BF:
        return store_as<__nv_bfloat16>(address, value);
    default:
        return store_as<float>(address, value);
    }
}

float truncate_to_tf32(float value) {
    return std::isnan(value) ? value : std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xFFFF'E000U);
}

/// op() of one matrix of a batch, column-major and without gaps, as the multipliers see it.
std::vector<float> operand(const Matrix& matrix, std::int64_t batch, bool transpose, cublasComputeType_t compute) {
    std::vector<float> values(matrix.rows * matrix.columns);
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
        for (std::int64_t row = 0; row < matrix.rows; ++row) {
            const float value = load(matrix.type, matrix.at(batch, row, column));
            values[transpose ? column + row * matrix.columns : row + column * matrix.rows] =
                compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? truncate_to_tf32(value) : value;
        }
    }
    return values;
}

/// One column of op(A) * op(B).
std::vector<double> column_of_product(const Problem& p, const float* a, const float* b_column) {
    constexpr std::int64_t instruction_depth = 16; // An fp16 accumulator is rounded once an instruction.
    const std::int64_t rows = p.d.rows, depth = p.depth();
    std::vector<double> sums(rows);
    for (std::int64_t k = 0; k < depth; ++k) {
        const double factor = b_column[k];
        for (std::int64_t row = 0; row < rows; ++row) {
            sums[row] += a[row + k * rows] * factor;
        }
        if (p.compute == CUBLAS_COMPUTE_16F && ((k + 1) % instruction_depth == 0 || k + 1 == depth)) {
            for (double& sum : sums) {
                sum = __half2float(__double2half(sum));
            }
        }
    }
    return sums;
}

/// Takes one scaled element of the product through the epilogue and into D.
void finish(const Problem& p, std::int64_t batch, std::int64_t row, std::int64_t column, double value) {
    if (p.beta != 0) { // Otherwise C may hold anything, NaN included.
        value += static_cast<double>(p.beta) * load(p.c.type, p.c.at(batch, row, column));
    }
    if (p.adds_bias()) {
        value += load(p.bias.type, p.bias.at(batch, row, 0));
    }
    store(p.d.type, p.d.at(batch, row, column), value);
}

double scale_or_one(const float* scale) {
    return scale != nullptr ? *scale : 1.0;
}

} // namespace

float load(cudaDataType type, const void* address) {
    switch (type) {
    case CUDA_R_16F:
        return load_as<__half>(address);
    case CUDA_R_16BF:
        return load_as<__nv_bfloat16>(address);
    case CUDA_R_8F_E4M3:
        return load_as<__nv_fp8_e4m3>(address);
    case CUDA_R_8F_E5M2:
        return load_as<__nv_fp8_e5m2>(address);
    default:
        return load_as<float>(address);
    }
}

void multiply(const Problem& problem) {
    const double scale = problem.alpha * scale_or_one(problem.scale_a) * scale_or_one(problem.scale_b);
    for (std::int64_t batch = 0; batch < problem.d.batches; ++batch) {
        const std::vector<float> a = operand(problem.a, batch, problem.transpose_a, problem.compute);
        const std::vector<float> b = operand(problem.b, batch, problem.transpose_b, problem.compute);
        for (std::int64_t column = 0; column < problem.d.columns; ++column) {
            const std::vector<double> sums = column_of_product(problem, a.data(), b.data() + column * problem.depth());
            for (std::int64_t row = 0; row < problem.d.rows; ++row) {
                finish(problem, batch, row, column, scale * sums[row]);
            }
        }
    }
}

} // namespace vernier::simt::blas
