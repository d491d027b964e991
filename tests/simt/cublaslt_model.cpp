#include "tests/simt/cublaslt_model.h"

#include "tests/simt/cublaslt_product.h"
#include "tests/simt/cublaslt_rules.h"
#include "tests/simt/simt.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

struct cublasLtContext {}; // NOLINT(readability-identifier-naming)

namespace vernier::simt {

BlasModel& blas_model() {
    static BlasModel model;
    return model;
}

namespace blas {
namespace {

/// What the model keeps in an algorithm's opaque bytes: the terms on which the heuristic chose it.
struct Algorithm {
    std::uint64_t fingerprint = 0;
    std::uint64_t workspace_bytes = 0;
    std::array<std::int64_t, 5> alignments{}; ///< Of A, B, C, D and the bias.
    std::int64_t unused = 0;                  ///< It has the size of cuBLASLt's.
};

/// Of everything that the descriptors say, apart from addresses.
std::uint64_t fingerprint(const Problem& p) {
    std::string text;
    const auto add = [&](auto... values) { ((text += std::to_string(static_cast<std::int64_t>(values)) + ' '), ...); };
    add(p.compute, p.scale_type, p.epilogue, p.transpose_a, p.transpose_b, p.fast_accumulation, p.scale_a != nullptr,
        p.scale_b != nullptr);
    for (const Matrix* m : {&p.a, &p.b, &p.c, &p.d, &p.bias}) {
        add(m->type, m->rows, m->columns, m->leading, m->batches, m->batch_stride);
    }
    return std::hash<std::string>{}(text);
}

/// No kernel loads more than 16 bytes at once.
std::int64_t useful_alignment(const void* address) {
    return std::int64_t{1} << std::countr_zero(reinterpret_cast<std::uintptr_t>(address) | 16U);
}

/// The most demanding algorithm that the preference allows.
Algorithm choose(const Problem& p, cublasLtMatmulPreference_t preference) {
    require_valid(preference != nullptr, "the preference must not be null");
    const auto promised = [&](cublasLtMatmulPreferenceAttributes_t name) -> std::int64_t {
        const auto bytes = attribute<std::uint32_t>(cublasLtMatmulPreferenceGetAttribute, preference, name);
        require_valid(std::has_single_bit(bytes), "an alignment must be a power of two");
        require_supported(!is_fp8(p.a.type) || bytes >= 16, "fp8 needs matrices aligned to 16 bytes");
        return bytes;
    };
    return {fingerprint(p),
            attribute<std::uint64_t>(cublasLtMatmulPreferenceGetAttribute, preference,
                                     CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES),
            {promised(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES), promised(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES),
             promised(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES), promised(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES),
             useful_alignment(p.bias.data)}};
}

/// What a product that is given no algorithm gets.
Algorithm choose_by_default(const Problem& p) {
    require_supported(blas_model().offers_algorithms, "there is no algorithm for this product");
    cublasLtMatmulPreferenceOpaque_t defaults{};
    cublasLtMatmulPreferenceInit(&defaults);
    return choose(p, &defaults);
}

void check_terms(const Algorithm& algorithm, const Problem& p, Span workspace) {
    require_valid(algorithm.fingerprint == fingerprint(p),
                  "the algorithm must come from the heuristic for these descriptors");
    require_valid(workspace.bytes >= algorithm.workspace_bytes,
                  "the workspace must be as large as the algorithm needs");
    const std::array addresses{p.a.data, p.b.data, p.c.data, p.d.data, p.bias.data};
    require_supported(std::ranges::equal(addresses, algorithm.alignments, is_aligned),
                      "every matrix must be as aligned as the heuristic was told");
}

/// Only the ends of a large workspace, because filling megabytes would take longer than most products do.
void scribble(Span workspace) {
    const std::size_t bytes = std::min(workspace.bytes, std::size_t{256} << 10);
    std::memset(workspace.address, 0xFF, bytes);
    std::memset(workspace.address + workspace.bytes - bytes, 0xFF, bytes);
}

void run(const Problem& problem, Span workspace) {
    const auto readable = [](Span span) { return reads(span.address, span.bytes); };
    const auto writable = [](Span span) { return writes(span.address, span.bytes); };
    if (!std::ranges::all_of(problem.inputs(), readable) || !std::ranges::all_of(problem.outputs(), writable)) {
        return;
    }
    if (workspace.bytes > 0 && writable(workspace)) {
        scribble(workspace);
    }
    multiply(problem);
    ++blas_model().products;
}

/// Turns the refusal of a call into its status.
template <typename Call>
cublasStatus_t answer(cublasLtHandle_t handle, const Call& call) {
    try {
        if (handle == nullptr) {
            throw Refusal(CUBLAS_STATUS_NOT_INITIALIZED, "the handle must come from cublasLtCreate");
        }
        call();
        return CUBLAS_STATUS_SUCCESS;
    } catch (const Refusal& refusal) {
        blas_model().last_refusal = refusal.what();
        return refusal.status;
    }
}

std::byte* bytes_at(const void* address) {
    return static_cast<std::byte*>(const_cast<void*>(address));
}

} // namespace
} // namespace blas
} // namespace vernier::simt

using namespace vernier::simt;
using namespace vernier::simt::blas;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's names are in another style.

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
    if (handle == nullptr) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    *handle = new cublasLtContext;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    return answer(handle, [&] { delete handle; });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* found) {
    ++blas_model().heuristics;
    return answer(handle, [&] {
        require_valid(wanted > 0 && results != nullptr && found != nullptr, "there must be room for a result");
        *found = 0;
        const Problem problem = read_problem(operation, a, b, c, d);
        check_description(problem, gpu().capability);
        const Algorithm algorithm = choose(problem, preference);
        if (blas_model().offers_algorithms &&
            (blas_model().offers_epilogues || problem.epilogue == CUBLASLT_EPILOGUE_DEFAULT)) {
            results[(*found)++] = {.algo = std::bit_cast<cublasLtMatmulAlgo_t>(algorithm),
                                   .workspaceSize = algorithm.workspace_bytes,
                                   .state = CUBLAS_STATUS_SUCCESS,
                                   .wavesCount = 1};
        }
    });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm,
                              void* workspace_address, std::size_t workspace_bytes, cudaStream_t stream) {
    return answer(handle, [&] {
        Problem problem = read_problem(operation, a_layout, b_layout, c_layout, d_layout);
        check_description(problem, gpu().capability);
        require_valid(alpha != nullptr && beta != nullptr, "alpha and beta must not be null");
        problem.alpha = load(problem.scale_type, alpha);
        problem.beta = load(problem.scale_type, beta);
        problem.a.data = bytes_at(a);
        problem.b.data = bytes_at(b);
        problem.c.data = bytes_at(c);
        problem.d.data = bytes_at(d);
        const Span workspace{bytes_at(workspace_address), workspace_bytes};
        check_addresses(problem, workspace);
        check_terms(algorithm != nullptr ? std::bit_cast<Algorithm>(*algorithm) : choose_by_default(problem), problem,
                    workspace);
        if (enqueue(stream, "cublasLtMatmul", [problem, workspace] { run(problem, workspace); }) != cudaSuccess) {
            throw Refusal(CUBLAS_STATUS_EXECUTION_FAILED, "the GPU did not take the work");
        }
    });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
