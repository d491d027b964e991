#include "tests/simt/cublaslt_problem.h"

namespace vernier::simt::blas {
namespace {

template <typename Value>
Value get(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t name) {
    return attribute<Value>(cublasLtMatrixLayoutGetAttribute, layout, name);
}

template <typename Value>
Value get(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name) {
    return attribute<Value>(cublasLtMatmulDescGetAttribute, operation, name);
}

Matrix read_layout(cublasLtMatrixLayout_t layout) {
    require_supported(get<std::int32_t>(layout, CUBLASLT_MATRIX_LAYOUT_ORDER) == CUBLASLT_ORDER_COL &&
                          get<std::int32_t>(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE) == CUBLASLT_BATCH_MODE_STRIDED &&
                          get<std::int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) == 0,
                      "the model has only real column-major matrices, in strided batches");
    return {{.type = get<cudaDataType>(layout, CUBLASLT_MATRIX_LAYOUT_TYPE),
             .rows = get<std::int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_ROWS),
             .columns = get<std::int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_COLS),
             .leading = get<std::int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_LD),
             .batches = get<std::int32_t>(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT),
             .batch_stride = get<std::int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET)}};
}

cudaDataType type_or(cudaDataType unset, cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name) {
    const auto type = get<std::int32_t>(operation, name);
    return type == -1 ? unset : static_cast<cudaDataType>(type);
}

Matrix read_bias(cublasLtMatmulDesc_t operation, const Matrix& a, const Matrix& d) {
    const cudaDataType usual = is_fp8(a.type) && d.type == CUDA_R_32F ? CUDA_R_16BF : d.type;
    return {{.type = type_or(usual, operation, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE),
             .rows = d.rows,
             .columns = 1,
             .leading = d.rows,
             .batches = d.batches,
             .batch_stride = get<std::int64_t>(operation, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE)},
            get<std::byte*>(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER)};
}

void refuse_other_features(cublasLtMatmulDesc_t operation) {
    require_supported(get<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSC) == CUBLAS_OP_N,
                      "C cannot be transposed");
    require_supported(get<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_POINTER_MODE) == CUBLASLT_POINTER_MODE_HOST,
                      "the model takes alpha and beta only from the host");
    require_supported(get<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_FILL_MODE) == CUBLAS_FILL_MODE_FULL,
                      "the model has no triangular results");
    for (const auto name : {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_DESC_B_SCALE_MODE}) {
        require_supported(get<std::int32_t>(operation, name) == CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F,
                          "the model has only one scale for a whole tensor");
    }
    for (const auto name :
         {CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER,
          CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER,
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER}) {
        require_valid(get<void*>(operation, name) == nullptr, "the model scales only A and B, and finds no maximum");
    }
}

void append(std::vector<Span>& all, const Matrix& matrix) {
    const std::vector<Span> spans = matrix.spans();
    all.insert(all.end(), spans.begin(), spans.end());
}

} // namespace

void require_valid(bool holds, const std::string& rule) {
    if (!holds) {
        throw Refusal(CUBLAS_STATUS_INVALID_VALUE, rule);
    }
}

void require_supported(bool holds, const std::string& rule) {
    if (!holds) {
        throw Refusal(CUBLAS_STATUS_NOT_SUPPORTED, rule);
    }
}

bool is_fp8(cudaDataType type) {
    return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

std::int64_t size_of(cudaDataType type) {
    if (is_fp8(type)) {
        return 1;
    }
    return type == CUDA_R_32F ? 4 : 2;
}

std::byte* Matrix::at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return data + (batch * batch_stride + column * leading + row) * size_of(type);
}

std::vector<Span> Matrix::spans() const {
    std::vector<Span> result;
    const auto bytes = static_cast<std::size_t>(rows * size_of(type));
    for (std::int64_t batch = 0; batch < batches && bytes > 0; ++batch) {
        for (std::int64_t column = 0; column < columns; ++column) {
            std::byte* first = at(batch, 0, column);
            if (!result.empty() && result.back().address + result.back().bytes == first) {
                result.back().bytes += bytes;
            } else {
                result.push_back({first, bytes});
            }
        }
    }
    return result;
}

std::vector<Span> Problem::inputs() const {
    std::vector<Span> all;
    append(all, a);
    append(all, b);
    if (beta != 0 && c.data != d.data) { // In place, C is among the outputs.
        append(all, c);
    }
    if (adds_bias()) {
        append(all, bias);
    }
    for (float* scale : {scale_a, scale_b}) {
        if (scale != nullptr) {
            all.push_back({reinterpret_cast<std::byte*>(scale), sizeof(float)});
        }
    }
    return all;
}

std::vector<Span> Problem::outputs() const {
    return d.spans();
}

Problem read_problem(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                     cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d) {
    require_valid(operation != nullptr && a != nullptr && b != nullptr && d != nullptr,
                  "only C's descriptor may be null");
    refuse_other_features(operation);
    Problem problem{.compute = get<cublasComputeType_t>(operation, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE),
                    .scale_type = get<cudaDataType>(operation, CUBLASLT_MATMUL_DESC_SCALE_TYPE),
                    .epilogue = get<cublasLtEpilogue_t>(operation, CUBLASLT_MATMUL_DESC_EPILOGUE),
                    .transpose_a = get<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA) != CUBLAS_OP_N,
                    .transpose_b = get<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB) != CUBLAS_OP_N,
                    .fast_accumulation = get<std::int8_t>(operation, CUBLASLT_MATMUL_DESC_FAST_ACCUM) != 0,
                    .a = read_layout(a),
                    .b = read_layout(b),
                    .c = read_layout(c != nullptr ? c : d),
                    .d = read_layout(d),
                    .scale_a = get<float*>(operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER),
                    .scale_b = get<float*>(operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER)};
    problem.bias = read_bias(operation, problem.a, problem.d);
    return problem;
}

} // namespace vernier::simt::blas
