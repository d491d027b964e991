// cuBLASLt's matrices are column-major, so it sees each of ours transposed, and is asked for result^T = b^T a^T. Its A
// is our b, and its B is our a.

#include "engine/backends/cuda/driver/blas.h"

#include "engine/backends/cuda/driver/cublaslt.h"
#include "engine/core/error.h"

#include <array>

namespace vernier::cuda {
namespace {

using kernels::Format;

cudaDataType type_of(Format format) {
    constexpr std::array types{CUDA_R_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_16F, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2};
    return types.at(static_cast<std::size_t>(format));
}

cublasComputeType_t compute_type(const gpu::Gemm& gemm) {
    if (gemm.accumulation == Format::F16) {
        return CUBLAS_COMPUTE_16F;
    }
    return gemm.a.stored.values.format == Format::TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

cublasLtEpilogue_t epilogue_of(const gpu::Epilogue& e) {
    ensure(!e.activated && !e.preactivation, "cuBLASLt has the epilogue");
    return e.bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

/// A product's memory, under cuBLASLt's names.
struct Pointers {
    std::byte *a, *b, *c, *d, *bias;

    explicit Pointers(const gpu::Gemm& gemm)
        : a(gemm.b.stored.values.data),
          b(gemm.a.stored.values.data),
          c(gemm.epilogue.addend.data),
          d(gemm.epilogue.result.values.data),
          bias(gemm.epilogue.bias.data) {
        c = c != nullptr ? c : d;
    }
};

/// The largest power of two that divides an address, up to what every tensor has. Promising more could make the
/// algorithm, and so the rounding, depend on where a plan happens to put things.
std::uint32_t alignment_of(const void* pointer) {
    const auto bits =
        static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer)) | std::uint32_t{gpu::operand_alignment};
    return bits & -bits;
}

/// All that an algorithm may depend on.
std::vector<Index> form_of(const gpu::Gemm& gemm) {
    std::vector<Index> form{gemm.a.transposed ? 1 : 0, gemm.b.transposed ? 1 : 0, gemm.a.batch_stride,
                            gemm.b.batch_stride,       gemm.result_batch_stride,  gemm.batches,
                            gemm.workspace_bytes,      compute_type(gemm),        epilogue_of(gemm.epilogue)};
    for (const gpu::Matrix& matrix : {gemm.a.stored, gemm.b.stored, gemm.epilogue.result}) {
        form.insert(form.end(), {type_of(matrix.values.format), matrix.rows, matrix.columns, matrix.stride});
    }
    const Pointers at(gemm);
    for (const std::byte* pointer : {at.a, at.b, at.c, at.d, at.bias}) {
        form.push_back(alignment_of(pointer));
    }
    return form;
}

constexpr std::string_view describing = "describe a product";

void describe(cublasLtMatrixLayoutOpaque_t& layout, const gpu::Matrix& matrix, Index batches,
              std::int64_t batch_stride) {
    const CublasLt& lt = cublaslt();
    check(lt.init_layout(&layout, sizeof layout, type_of(matrix.values.format), matrix.columns, matrix.rows,
                         matrix.stride),
          describing);
    const auto count = static_cast<std::int32_t>(batches);
    check(lt.set_layout(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count), describing);
    check(lt.set_layout(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &batch_stride, sizeof batch_stride),
          describing);
}

cublasLtMatmulPreferenceOpaque_t preference_for(const gpu::Gemm& gemm) {
    cublasLtMatmulPreferenceOpaque_t preference{};
    check(cublaslt().init_preference(&preference, sizeof preference), describing);
    const auto set = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
        check(cublaslt().set_preference(&preference, attribute, &value, sizeof value), describing);
    };
    set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, static_cast<std::uint64_t>(gemm.workspace_bytes));
    // The other ways to split a sum keep its parts in the result's type, which would round them.
    set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    const Pointers at(gemm);
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(at.a));
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(at.b));
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(at.c));
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(at.d));
    return preference;
}

/// alpha or beta, in the type of the sums.
class Factor {
public:
    Factor(const gpu::Gemm& gemm, float value)
        : single_(value), half_(to_fp16(value)), is_half_(gemm.accumulation == Format::F16) {}

    [[nodiscard]] const void* address() const { return is_half_ ? static_cast<const void*>(&half_) : &single_; }

private:
    float single_;
    std::uint16_t half_;
    bool is_half_;
};

} // namespace

class Blas::Algorithm {
public:
    explicit Algorithm(const gpu::Gemm& gemm) {
        check(cublaslt().init_operation(&operation_, sizeof operation_, compute_type(gemm), type_of(gemm.accumulation)),
              describing);
        set(CUBLASLT_MATMUL_DESC_TRANSA, std::int32_t{gemm.b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N});
        set(CUBLASLT_MATMUL_DESC_TRANSB, std::int32_t{gemm.a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N});
        set(CUBLASLT_MATMUL_DESC_EPILOGUE, static_cast<std::uint32_t>(epilogue_of(gemm.epilogue)));
        describe(a_, gemm.b.stored, gemm.batches, gemm.b.batch_stride);
        describe(b_, gemm.a.stored, gemm.batches, gemm.a.batch_stride);
        describe(result_, gemm.epilogue.result, gemm.batches, gemm.result_batch_stride);
    }

    /// Returns whether cuBLASLt offers one. However it says no, the plain kernel can run the product.
    bool choose(cublasLtHandle_t handle, const gpu::Gemm& gemm, Index rank) {
        point_at(gemm); // The heuristic looks at their alignment.
        cublasLtMatmulPreferenceOpaque_t preference = preference_for(gemm);
        std::vector<cublasLtMatmulHeuristicResult_t> ranked(rank + 1);
        int offers = 0;
        const cublasStatus_t status =
            cublaslt().heuristic(handle, &operation_, &a_, &b_, &result_, &result_, &preference,
                                 static_cast<int>(ranked.size()), ranked.data(), &offers);
        if (status != CUBLAS_STATUS_SUCCESS) {
            return false;
        }
        chosen_ = ranked[std::max(offers, 1) - 1];
        return offers > 0 && chosen_.state == CUBLAS_STATUS_SUCCESS;
    }

    void enqueue(cublasLtHandle_t handle, const gpu::Gemm& gemm, cudaStream_t stream) {
        point_at(gemm);
        const Pointers at(gemm);
        const Factor alpha(gemm, gemm.alpha);
        const Factor beta(gemm, gemm.epilogue.addend ? gemm.epilogue.beta : 0);
        check(cublaslt().matmul(handle, &operation_, alpha.address(), at.a, &a_, at.b, &b_, beta.address(), at.c,
                                &result_, at.d, &result_, &chosen_.algo, gemm.workspace, gemm.workspace_bytes, stream),
              "multiply");
    }

private:
    template <class Value>
    void set(cublasLtMatmulDescAttributes_t attribute, Value value) {
        check(cublaslt().set_operation(&operation_, attribute, &value, sizeof value), describing);
    }

    /// Some pointers are part of the descriptor, which products share, so they are set before each call.
    void point_at(const gpu::Gemm& gemm) {
        const auto set_if_any = [&](cublasLtMatmulDescAttributes_t attribute, const void* pointer) {
            if (pointer != nullptr) {
                set(attribute, reinterpret_cast<std::uintptr_t>(pointer));
            }
        };
        const Pointers at(gemm);
        set_if_any(CUBLASLT_MATMUL_DESC_BIAS_POINTER, at.bias);
        set_if_any(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, gemm.b.stored.values.scale);
        set_if_any(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, gemm.a.stored.values.scale);
    }

    cublasLtMatmulDescOpaque_t operation_{};
    cublasLtMatrixLayoutOpaque_t a_{}, b_{}, result_{};
    cublasLtMatmulHeuristicResult_t chosen_{};
};

Blas::Blas() {
    check(cublaslt().create(&handle_), "start");
}

Blas::~Blas() {
    cublaslt().destroy(handle_);
}

Blas::Algorithm* Blas::find(const gpu::Gemm& gemm, Index rank) {
    std::vector<Index> form = form_of(gemm);
    form.push_back(rank);
    const auto [entry, is_new] = algorithms_.try_emplace(std::move(form));
    if (is_new) {
        auto algorithm = std::make_unique<Algorithm>(gemm);
        if (algorithm->choose(handle_, gemm, rank)) {
            entry->second = std::move(algorithm);
        }
    }
    return entry->second.get();
}

void Blas::enqueue(Algorithm& algorithm, const gpu::Gemm& gemm, cudaStream_t stream) {
    algorithm.enqueue(handle_, gemm, stream);
}

} // namespace vernier::cuda
