#include "engine/backends/cpu/cblas.h"

#include "engine/core/index.h"

#include <algorithm>

#include <dlfcn.h>

namespace vernier::cpu {
namespace {

// From the CBLAS standard.
constexpr int row_major = 101;
constexpr int as_stored = 111;
constexpr int transposed = 112;
using Sgemm = void (*)(int order, int a_form, int b_form, int m, int n, int k, float alpha, const float* a, int lda,
                       const float* b, int ldb, float beta, float* c, int ldc);

struct Library {
    Sgemm sgemm = nullptr;
    std::string failure;
};

Library load() {
    void* handle = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    void* sgemm = handle != nullptr ? dlsym(handle, "cblas_sgemm") : nullptr;
    void* set_threads = sgemm != nullptr ? dlsym(handle, "openblas_set_num_threads") : nullptr;
    if (set_threads == nullptr) {
        return {.failure = std::string("OpenBLAS cannot be loaded: ") + dlerror()};
    }
    // Vernier's pool owns the cores, and gives each of its threads a block to multiply.
    reinterpret_cast<void (*)(int)>(set_threads)(1);
    return {.sgemm = reinterpret_cast<Sgemm>(sgemm)};
}

const Library& library() {
    static const Library loaded = load();
    return loaded;
}

struct Layout {
    int form;
    int stride;
};

Layout layout_of(const kernels::Matrix& matrix, Index columns) {
    if (matrix.column_stride == 1) {
        // A single row may come with any row stride, but CBLAS checks it all the same.
        return {as_stored, static_cast<int>(std::max(matrix.row_stride, columns))};
    }
    return {transposed, static_cast<int>(matrix.column_stride)};
}

/// Writes the addend and the bias to c, for CBLAS to add the product to.
void start_sums(const kernels::Gemm& problem, const kernels::KernelSet& set) {
    for (Index row = 0; row < problem.m; ++row) {
        float* c = problem.c + row * problem.c_stride;
        const float* first = problem.addend != nullptr ? problem.addend + row * problem.c_stride : problem.bias;
        if (problem.addend != nullptr && problem.bias != nullptr) {
            set.add(first, problem.bias, c, problem.n);
        } else if (first != c) {
            std::copy_n(first, problem.n, c);
        }
    }
}

} // namespace

std::optional<std::string> cblas_unavailable() {
    return library().sgemm == nullptr ? std::optional(library().failure) : std::nullopt;
}

void cblas_gemm(const kernels::Gemm& problem, const kernels::KernelSet& set) {
    const bool adds = problem.addend != nullptr || problem.bias != nullptr;
    if (adds) {
        start_sums(problem, set);
    }
    const Layout a = layout_of(problem.a, problem.k);
    const Layout b = layout_of(problem.b, problem.n);
    library().sgemm(row_major, a.form, b.form, static_cast<int>(problem.m), static_cast<int>(problem.n),
                    static_cast<int>(problem.k), 1, problem.a.data, a.stride, problem.b.data, b.stride, adds ? 1 : 0,
                    problem.c, static_cast<int>(problem.c_stride));
    set.gemm_epilogue(problem);
}

} // namespace vernier::cpu
