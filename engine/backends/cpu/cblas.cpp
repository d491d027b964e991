#include "engine/backends/cpu/cblas.h"

#include "engine/core/platform.h"

#include <algorithm>

#include <dlfcn.h>

namespace vernier::cpu {
namespace {

// From the CBLAS standard.
constexpr int row_major = 101;
constexpr int as_stored = 111;
constexpr int cblas_transposed = 112;
using Sgemm = void (*)(int order, int a_form, int b_form, int m, int n, int k, float alpha, const float* a, int lda,
                       const float* b, int ldb, float beta, float* c, int ldc);

struct Library {
    Sgemm sgemm = nullptr;
    /// Given 1, it keeps the library to the thread that calls it. Vernier's pool owns the cores, and gives each of its
    /// threads a block to multiply.
    void (*set_threads)(int) = nullptr;
    std::string failure;
};

Library load(std::string_view title, void* handle, const char* set_threads) {
    void* sgemm = handle != nullptr ? dlsym(handle, "cblas_sgemm") : nullptr;
    if (sgemm == nullptr) {
        return {.failure = std::string(title) + " cannot be loaded: " + dlerror()};
    }
    Library library{reinterpret_cast<Sgemm>(sgemm), reinterpret_cast<void (*)(int)>(dlsym(handle, set_threads))};
    if (library.set_threads != nullptr) {
        library.set_threads(1);
    }
    return library;
}

const Library& library_of(Provider provider) {
    if (provider == Provider::Accelerate) {
        constexpr const char* framework = "/System/Library/Frameworks/Accelerate.framework/Accelerate";
        static const Library accelerate =
            load("Apple's Accelerate", dlopen(framework, RTLD_NOW | RTLD_LOCAL), "BLASSetThreading");
        return accelerate;
    }
    static const Library openblas = load("OpenBLAS", open_library("openblas", 0), "openblas_set_num_threads");
    return openblas;
}

/// The edge of the blocks in which a product is handed over, if CBLAS cannot read and write it where it is.
constexpr Index block = 768;

struct Layout {
    int form;
    int stride;
};

Layout layout_of(const kernels::Operand& matrix, Index columns) {
    if (matrix.column_stride == 1) {
        // A single row may come with any row stride, but CBLAS checks it all the same.
        return {as_stored, static_cast<int>(std::max(matrix.row_stride, columns))};
    }
    return {cblas_transposed, static_cast<int>(matrix.column_stride)};
}

/// For plain operands and an fp32 result. It leaves the bias, the addend and the epilogue to its caller.
void multiply(Sgemm sgemm, const kernels::Gemm& problem, bool adds) {
    const Layout a = layout_of(problem.a, problem.k);
    const Layout b = layout_of(problem.b, problem.n);
    sgemm(row_major, a.form, b.form, static_cast<int>(problem.m), static_cast<int>(problem.n),
          static_cast<int>(problem.k), 1, problem.a.values.floats(), a.stride, problem.b.values.floats(), b.stride,
          adds ? 1 : 0, problem.c.floats(), static_cast<int>(problem.c_stride));
}

bool is_direct(const kernels::Gemm& problem) {
    return problem.a.is_plain() && problem.b.is_plain() && problem.sums_in_place();
}

/// An addend may be `c` itself, so the product is added to it.
void multiply_directly(Sgemm sgemm, kernels::Gemm problem, const kernels::KernelSet& set) {
    const bool adds = static_cast<bool>(problem.addend);
    for (Index row = 0; adds && problem.addend.data != problem.c.data && row < problem.m; ++row) {
        set.copy(problem.addend + row * problem.c_stride, problem.c + row * problem.c_stride, problem.n);
    }
    multiply(sgemm, problem, adds);
    problem.addend = {};
    set.gemm_finish(problem, problem.c.floats(), problem.c_stride);
}

/// A plain copy that keeps the operand's orientation.
kernels::Operand widened(const kernels::Operand& matrix, Index rows, Index columns, const kernels::KernelSet& set,
                         float* to) {
    const bool by_rows = matrix.column_stride == 1;
    const Index length = by_rows ? columns : rows;
    for (Index line = 0; line < (by_rows ? rows : columns); ++line) {
        const kernels::Operand start = by_rows ? matrix.from(line, 0) : matrix.from(0, line);
        set.round(start.values, matrix.rounding, 1, to + line * length, length);
    }
    return by_rows ? kernels::Operand{to, length, 1} : kernels::Operand{to, 1, length};
}

void multiply_staged(Sgemm sgemm, const kernels::Gemm& part, const kernels::KernelSet& set, float* sums) {
    const bool rounds = part.accumulation != kernels::Format::F32;
    const Index run = rounds ? kernels::accumulation_run : block;
    for (Index p = 0; p < part.k; p += run) {
        const Index k = std::min(run, part.k - p);
        float* copies = sums + part.m * part.n;
        multiply(sgemm,
                 {part.m, part.n, k, widened(part.a.from(0, p), part.m, k, set, copies),
                  widened(part.b.from(p, 0), k, part.n, set, copies + part.m * k), sums, part.n},
                 p > 0);
        if (rounds) {
            set.round(sums, part.accumulation, 1, sums, part.m * part.n);
        }
    }
    set.gemm_finish(part, sums, part.n);
}

} // namespace

std::optional<std::string> cblas_unavailable(Provider provider) {
    const Library& library = library_of(provider);
    return library.sgemm == nullptr ? std::optional(library.failure) : std::nullopt;
}

Index cblas_scratch_floats(const kernels::Gemm& problem) {
    const Index m = std::min(problem.m, block);
    const Index n = std::min(problem.n, block);
    return is_direct(problem) ? 0 : m * n + (m + n) * std::min(problem.k, block);
}

void cblas_gemm(Provider provider, const kernels::Gemm& problem, const kernels::KernelSet& set, float* scratch) {
    const Library& library = library_of(provider);
    // Accelerate's setting is each thread's own, and came with macOS 15.
    if (provider == Provider::Accelerate && library.set_threads != nullptr) {
        library.set_threads(1);
    }
    const Sgemm sgemm = library.sgemm;
    if (is_direct(problem)) {
        multiply_directly(sgemm, problem, set);
        return;
    }
    for (Index row = 0; row < problem.m; row += block) {
        for (Index column = 0; column < problem.n; column += block) {
            multiply_staged(sgemm, problem.part(row, column, block, block), set, scratch);
        }
    }
}

} // namespace vernier::cpu
