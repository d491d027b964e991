#include "tests/simt/cublaslt_rules.h"

#include <algorithm>
#include <array>
#include <limits>

namespace vernier::simt::blas {
namespace {

constexpr cudaDataType f32 = CUDA_R_32F, f16 = CUDA_R_16F, bf16 = CUDA_R_16BF;
constexpr cudaDataType e4m3 = CUDA_R_8F_E4M3, e5m2 = CUDA_R_8F_E5M2;

struct Types {
    cublasComputeType_t compute;
    cudaDataType scale, a, b, result, bias;
};

/// The manual's tables under cublasLtMatmul(), without integers, doubles, complex numbers and fp8 results.
constexpr std::array combinations{
    Types{CUBLAS_COMPUTE_16F, f16, f16, f16, f16, f16},
    Types{CUBLAS_COMPUTE_32F, f32, f16, f16, f16, f16},
    Types{CUBLAS_COMPUTE_32F, f32, f16, f16, f32, f32},
    Types{CUBLAS_COMPUTE_32F, f32, bf16, bf16, bf16, bf16},
    Types{CUBLAS_COMPUTE_32F, f32, bf16, bf16, f32, f32},
    Types{CUBLAS_COMPUTE_32F, f32, f32, f32, f32, f32},
    Types{CUBLAS_COMPUTE_32F_FAST_TF32, f32, f32, f32, f32, f32},
    Types{CUBLAS_COMPUTE_32F, f32, e4m3, e4m3, bf16, bf16},
    Types{CUBLAS_COMPUTE_32F, f32, e4m3, e4m3, f16, f16},
    Types{CUBLAS_COMPUTE_32F, f32, e4m3, e4m3, f32, bf16},
    Types{CUBLAS_COMPUTE_32F, f32, e4m3, e5m2, bf16, bf16},
    Types{CUBLAS_COMPUTE_32F, f32, e4m3, e5m2, f16, f16},
    Types{CUBLAS_COMPUTE_32F, f32, e4m3, e5m2, f32, bf16},
    Types{CUBLAS_COMPUTE_32F, f32, e5m2, e4m3, bf16, bf16},
    Types{CUBLAS_COMPUTE_32F, f32, e5m2, e4m3, f16, f16},
    Types{CUBLAS_COMPUTE_32F, f32, e5m2, e4m3, f32, bf16},
};

constexpr std::array epilogues{CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS};

void check_types(const Problem& p) {
    require_valid(p.c.type == p.d.type, "C must have D's type");
    const auto* row = std::ranges::find_if(combinations, [&](const Types& types) {
        return types.compute == p.compute && types.scale == p.scale_type && types.a == p.a.type &&
               types.b == p.b.type && types.result == p.d.type;
    });
    require_supported(row != combinations.end(), "the types must be a combination that the manual lists");
    require_supported(!p.adds_bias() || p.bias.type == row->bias,
                      "the bias must have D's type, but bf16 for fp8 products into fp32");
    require_valid(is_fp8(p.a.type) || (p.scale_a == nullptr && p.scale_b == nullptr && !p.fast_accumulation),
                  "scales and fast accumulation are only for fp8");
}

void check_layout(const std::string& name, const Layout& layout, bool may_broadcast = false) {
    require_valid(std::min({layout.rows, layout.columns, layout.leading, layout.batch_stride}) >= 0,
                  name + "'s sizes and strides must not be negative");
    require_supported(std::max({layout.rows, layout.columns, layout.leading}) <= std::numeric_limits<int>::max(),
                      name + "'s sizes must fit 32 bits");
    require_valid(layout.leading >= layout.rows || (may_broadcast && layout.leading == 0),
                  name + "'s leading dimension must be at least its number of rows");
}

void check_shapes(const Problem& p) {
    check_layout("A", p.a);
    check_layout("B", p.b);
    check_layout("C", p.c, true);
    check_layout("D", p.d);
    require_valid(p.d.leading > 0, "D's leading dimension must be positive");
    require_valid((p.transpose_a ? p.a.columns : p.a.rows) == p.d.rows, "op(A) must have D's number of rows");
    require_valid((p.transpose_b ? p.b.rows : p.b.columns) == p.d.columns, "op(B) must have D's number of columns");
    require_valid((p.transpose_b ? p.b.columns : p.b.rows) == p.depth(), "op(A) and op(B) must have one inner size");
    require_valid(p.c.rows == p.d.rows && p.c.columns == p.d.columns, "C must have D's shape");
    require_valid(p.d.batches > 0 && p.a.batches == p.d.batches && p.b.batches == p.d.batches &&
                      p.c.batches == p.d.batches,
                  "all four matrices must have one positive batch count");
}

void check_fp8(const Problem& p, int capability) {
    require_supported(capability >= 89, "fp8 needs compute capability 8.9");
    require_supported(p.transpose_a && !p.transpose_b, "fp8 needs A transposed and B not");
    for (const Matrix* matrix : {&p.a, &p.b, &p.c, &p.d}) {
        const auto whole = [&](std::int64_t elements) { return elements * size_of(matrix->type) % 16 == 0; };
        require_supported(whole(matrix->rows) && whole(matrix->leading) &&
                              (matrix->batches == 1 || whole(matrix->batch_stride)),
                          "fp8 needs columns and strides that are multiples of 16 bytes");
    }
}

/// The heuristic goes by the pointers' alignment, so it needs them as much as the product does.
void check_epilogue(const Problem& p) {
    require_supported(std::ranges::count(epilogues, p.epilogue) == 1, "the model has only the bias as an epilogue");
    require_valid(!p.adds_bias() || p.bias.data != nullptr, "the epilogue needs a bias pointer");
}

void check_alignment(const Problem& p) {
    for (const Matrix* matrix : {&p.a, &p.b, &p.c, &p.d}) {
        require_supported(!is_fp8(p.a.type) || is_aligned(matrix->data, 16), "fp8 needs matrices aligned to 16 bytes");
    }
    for (const Matrix* matrix : {&p.a, &p.b, &p.c, &p.d, &p.bias}) {
        require_supported(is_aligned(matrix->data, size_of(matrix->type)), "a matrix must be aligned to its elements");
    }
    require_supported(is_aligned(p.scale_a, 16) && is_aligned(p.scale_b, 16), "scales must be aligned to 16 bytes");
}

/// Blocks run in any order, so a byte that one writes is one that no other may touch.
void check_overlaps(std::vector<Span> written, const std::vector<Span>& read) {
    const auto end = [](const Span& span) { return span.address + span.bytes; };
    std::ranges::sort(written, {}, &Span::address);
    const auto collide = [&](const Span& first, const Span& second) { return end(first) > second.address; };
    require_valid(std::ranges::adjacent_find(written, collide) == written.end(),
                  "the results and the workspace must not overlap");
    for (const Span& span : read) {
        const auto next = std::ranges::upper_bound(written, span.address, {}, end);
        require_valid(next == written.end() || next->address >= end(span),
                      "an input must not overlap a result or the workspace, unless C is D");
    }
}

} // namespace

bool is_aligned(const void* address, std::int64_t bytes) {
    return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

void check_description(const Problem& problem, int capability) {
    check_types(problem);
    check_shapes(problem);
    check_epilogue(problem);
    if (is_fp8(problem.a.type)) {
        check_fp8(problem, capability);
    }
}

void check_addresses(const Problem& problem, Span workspace) {
    require_valid(problem.d.data != nullptr, "D must not be null");
    require_valid(problem.depth() == 0 || (problem.a.data != nullptr && problem.b.data != nullptr),
                  "A and B must not be null");
    require_valid(problem.beta == 0 || problem.c.data != nullptr, "C may be null only if beta is zero");
    require_valid(problem.c.data != problem.d.data || static_cast<const Layout&>(problem.c) == problem.d,
                  "in place, C must have D's layout");
    require_valid(workspace.bytes == 0 || workspace.address != nullptr, "a workspace with a size must not be null");
    require_valid(is_aligned(workspace.address, 256), "the workspace must be aligned to 256 bytes");
    check_alignment(problem);

    std::vector<Span> written = problem.outputs();
    if (workspace.bytes > 0) {
        written.push_back(workspace);
    }
    check_overlaps(std::move(written), problem.inputs());
}

} // namespace vernier::simt::blas
