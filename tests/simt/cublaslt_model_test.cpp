#include "tests/simt/cublaslt_model.h"
#include "tests/simt/simt.h"

#include <QTest>

#include <cmath>
#include <utility>
#include <vector>

#include <cublasLt.h>

using namespace vernier;

namespace {

using Floats = std::vector<float>;

constexpr std::size_t slot_floats = 256;
constexpr std::size_t slot_bytes = slot_floats * sizeof(float);
constexpr auto success = CUBLAS_STATUS_SUCCESS, invalid = CUBLAS_STATUS_INVALID_VALUE,
               unsupported = CUBLAS_STATUS_NOT_SUPPORTED;

template <typename Value>
void set(cublasLtMatrixLayoutOpaque_t& layout, cublasLtMatrixLayoutAttribute_t name, Value value) {
    QCOMPARE(cublasLtMatrixLayoutSetAttribute(&layout, name, &value, sizeof(Value)), success);
}

template <typename Value>
void set(cublasLtMatmulDescOpaque_t& operation, cublasLtMatmulDescAttributes_t name, Value value) {
    QCOMPARE(cublasLtMatmulDescSetAttribute(&operation, name, static_cast<void*>(&value), sizeof(Value)), success);
}

template <typename Value>
void set(cublasLtMatmulPreferenceOpaque_t& preference, cublasLtMatmulPreferenceAttributes_t name, Value value) {
    QCOMPARE(cublasLtMatmulPreferenceSetAttribute(&preference, name, &value, sizeof(Value)), success);
}

cublasLtMatrixLayoutOpaque_t layout(cudaDataType type, int rows, int columns, int leading) {
    cublasLtMatrixLayoutOpaque_t result{};
    cublasLtMatrixLayoutInit(&result, type, rows, columns, leading);
    return result;
}

/// A legal product, for each test to change: [1 2 3; 4 5 6] * [1 0; 0 1; 1 1] = [4 5; 10 11].
struct Call {
    Call() {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        cublasLtCreate(&handle);
        cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
        cublasLtMatmulPreferenceInit(&preference);
        set(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, slot_bytes);
        cudaMalloc(&memory, 6 * slot_bytes);
        auto* next = static_cast<float*>(memory);
        for (float** slot : {&a, &b, &c, &d, &bias, &workspace}) {
            *slot = std::exchange(next, next + slot_floats);
        }
        upload(a, Floats{1, 4, 2, 5, 3, 6});
        upload(b, Floats{1, 0, 1, 0, 1, 1});
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
        cudaFree(memory);
        cublasLtDestroy(handle);
        cudaStreamDestroy(stream);
    }

    template <typename Value>
    void upload(void* address, const std::vector<Value>& values) const {
        cudaMemcpyAsync(address, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice, stream);
        cudaStreamSynchronize(stream);
    }

    Floats download(const void* address, std::size_t count) const {
        Floats values(count);
        cudaMemcpyAsync(values.data(), address, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
        return values;
    }

    void use_fp8(cudaDataType a_type = CUDA_R_8F_E4M3, int depth = 16) {
        set(operation, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
        a_layout = layout(a_type, depth, 4, depth);
        b_layout = layout(CUDA_R_8F_E5M2, depth, 1, depth);
        d_layout = layout(CUDA_R_32F, 4, 1, 4);
    }

    cublasStatus_t ask() {
        return cublasLtMatmulAlgoGetHeuristic(handle, &operation, &a_layout, &b_layout, &d_layout, &d_layout,
                                              &preference, 1, &choice, &found);
    }

    cublasStatus_t multiply() {
        return cublasLtMatmul(handle, &operation, &alpha, a, &a_layout, b, &b_layout, &beta, c, &d_layout, d, &d_layout,
                              &choice.algo, workspace, workspace_bytes, stream);
    }

    cublasStatus_t run() {
        const cublasStatus_t status = ask();
        return status == success ? multiply() : status;
    }

    cudaStream_t stream = nullptr;
    cublasLtHandle_t handle = nullptr;
    cublasLtMatmulDescOpaque_t operation{};
    cublasLtMatmulPreferenceOpaque_t preference{};
    cublasLtMatrixLayoutOpaque_t a_layout = layout(CUDA_R_32F, 2, 3, 2), b_layout = layout(CUDA_R_32F, 3, 2, 3),
                                 d_layout = layout(CUDA_R_32F, 2, 2, 2);
    cublasLtMatmulHeuristicResult_t choice{};
    int found = 0;
    void* memory = nullptr;
    float *a{}, *b{}, *c{}, *d{}, *bias{}, *workspace{};
    std::size_t workspace_bytes = slot_bytes;
    float alpha = 1, beta = 0;
};

/// Whether a legal call, once changed, is refused with this status and for a rule that has these words.
template <typename Change>
bool refused(cublasStatus_t status, const char* words, const Change& change) {
    Call call;
    change(call);
    return call.run() == status && simt::blas_model().last_refusal.find(words) != std::string::npos;
}

} // namespace

class CublasltModelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        simt::insert({});
        simt::blas_model() = {};
    }

    void cleanup() { QCOMPARE(simt::fault(), std::string()); }

    void it_multiplies_with_the_scalars_of_the_call() {
        Call call;
        call.upload(call.c, Floats{1, 2, 3, 4});
        call.alpha = 2;
        call.beta = -1;
        QCOMPARE(call.run(), success);
        call.alpha = 0;
        QCOMPARE(call.download(call.d, 4), (Floats{7, 18, 7, 18}));
        QVERIFY(std::isnan(call.download(call.workspace, 1)[0]));
        QCOMPARE(simt::blas_model().products, 1);
    }

    void batches_may_interleave_and_share_an_operand() {
        Call call;
        set(call.operation, CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
        call.a_layout = layout(CUDA_R_32F, 1, 3, 2); // Each row of A is a matrix.
        call.b_layout = layout(CUDA_R_32F, 2, 3, 2); // Transposed, it is [1 0; 1 0; 1 1].
        call.d_layout = layout(CUDA_R_32F, 1, 2, 2);
        for (auto* matrix : {&call.a_layout, &call.b_layout, &call.d_layout}) {
            set(*matrix, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2);
            set(*matrix, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{matrix == &call.b_layout ? 0 : 1});
        }
        QCOMPARE(call.run(), success);
        QCOMPARE(call.download(call.d, 4), (Floats{6, 15, 3, 6}));
    }

    void tf32_drops_the_low_bits() {
        Call call;
        set(call.operation, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLAS_COMPUTE_32F_FAST_TF32);
        call.upload(call.a, Floats{1 + 0x1.8p-11F, 4 + 0x1p-8F});
        QCOMPARE(call.run(), success);
        QCOMPARE(call.download(call.d, 2), (Floats{4, 10 + 0x1p-8F}));
    }

    void fp8_is_scaled() {
        Call call;
        call.use_fp8();
        call.upload(call.a, std::vector<std::uint8_t>(64, 0x3C)); // 1.5 in e4m3
        call.upload(call.b, std::vector<std::uint8_t>(16, 0x3C)); // 1 in e5m2
        call.upload(call.bias, Floats{0.25});
        set(call.operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, call.bias);
        QCOMPARE(call.run(), success);
        QCOMPARE(call.download(call.d, 4), Floats(4, 6));
    }

    void it_refuses_bad_descriptions() {
        QVERIFY(refused(invalid, "leading", [](Call& x) { x.a_layout = layout(CUDA_R_32F, 2, 3, 1); }));
        QVERIFY(refused(invalid, "inner", [](Call& x) { x.b_layout = layout(CUDA_R_32F, 2, 2, 2); }));
        QVERIFY(refused(invalid, "batch", [](Call& x) { set(x.d_layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2); }));
        QVERIFY(refused(unsupported, "types", [](Call& x) { x.d_layout = layout(CUDA_R_16BF, 2, 2, 2); }));
        QVERIFY(refused(invalid, "only for fp8",
                        [](Call& x) { set(x.operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, x.bias); }));
    }

    void it_refuses_bad_fp8() {
        QVERIFY(refused(unsupported, "types", [](Call& x) { x.use_fp8(CUDA_R_8F_E5M2); }));
        QVERIFY(refused(unsupported, "16 bytes", [](Call& x) { x.use_fp8(CUDA_R_8F_E4M3, 8); }));
        QVERIFY(refused(unsupported, "transposed", [](Call& x) {
            x.use_fp8();
            set(x.operation, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_N);
            x.a_layout = layout(CUDA_R_8F_E4M3, 4, 16, 16);
        }));
        simt::insert({.capability = 80});
        QVERIFY(refused(unsupported, "8.9", [](Call& x) { x.use_fp8(); }));
    }

    void it_refuses_bad_addresses() {
        QVERIFY(refused(unsupported, "as aligned", [](Call& x) { x.a += 4; }));
        QVERIFY(refused(invalid, "256", [](Call& x) { x.workspace += 4; }));
        QVERIFY(refused(invalid, "as large", [](Call& x) { x.workspace_bytes /= 2; }));
        QVERIFY(refused(invalid, "overlap", [](Call& x) { x.d = x.a; }));
        QVERIFY(refused(invalid, "overlap", [](Call& x) { x.workspace = x.d; }));
    }

    void an_algorithm_is_for_its_own_descriptors() {
        Call call;
        QCOMPARE(call.multiply(), invalid);
        QCOMPARE(call.ask(), success);
        call.d_layout = layout(CUDA_R_32F, 2, 2, 4);
        QCOMPARE(call.multiply(), invalid);
    }

    void the_heuristic_may_find_nothing() {
        simt::blas_model().offers_algorithms = false;
        Call call;
        QCOMPARE(call.ask(), success);
        QCOMPARE(call.found, 0);
    }
};

QTEST_APPLESS_MAIN(CublasltModelTest)
#include "cublaslt_model_test.moc"
