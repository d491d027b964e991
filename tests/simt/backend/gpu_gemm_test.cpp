// The forms of a product that the conformance cases do not reach.

#include "engine/backends/cuda/driver/blas.h"
#include "engine/backends/cuda/driver/stream.h"
#include "engine/backends/kernel_types.h"
#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/core/random.h"
#include "engine/ops/fused_matmul.h"
#include "engine/runtime/probes.h"
#include "engine/runtime/transfer.h"
#include "engine/tools/checks/conformance.h"
#include "kernels/cuda/enqueue.h"
#include "tests/simt/cublaslt_model.h"
#include "tests/simt/simt.h"
#include "tests/support/support.h"

using namespace vernier;

namespace {

constexpr Index batches = 3;
constexpr Index m = 70;
constexpr Index n = 9;
constexpr Index k = 37;

/// Small whole numbers, whose products and sums every format here holds exactly.
class Batch {
public:
    Batch(Device& device, DType dtype, Index rows, Index columns, Index seed)
        : dtype_(dtype),
          rows_(rows),
          columns_(columns),
          values_(batches * rows * columns),
          stored_(values_.size() * size_of(dtype)),
          buffer_(device.allocate(std::ssize(stored_), 16)),
          stream_(device.make_stream()) {
        for (Index i = 0; i < std::ssize(values_); ++i) {
            values_[i] = static_cast<double>(RandomKey(seed).below(3, i) - 1);
        }
        convert(DType::F64, std::as_bytes(std::span(values_)), dtype, stored_);
        stream_->upload(stored_, view());
        stream_->wait();
    }

    [[nodiscard]] gpu::Gemm::Operand operand(bool transposed = false) const {
        return {
            {{cuda::address(view()), kernel_format(dtype_)}, rows_, columns_, columns_}, transposed, rows_ * columns_};
    }

    [[nodiscard]] double at(Index batch, Index row, Index column, bool transposed = false) const {
        return values_[batch * rows_ * columns_ + (transposed ? column * columns_ + row : row * columns_ + column)];
    }

    void download() {
        stream_->download(view(), stored_);
        stream_->wait();
        convert(dtype_, stored_, DType::F64, std::as_writable_bytes(std::span(values_)));
    }

private:
    [[nodiscard]] BufferView view() const { return {buffer_.get(), 0, std::ssize(stored_)}; }

    DType dtype_;
    Index rows_, columns_;
    std::vector<double> values_;
    std::vector<std::byte> stored_;
    std::unique_ptr<Buffer> buffer_;
    std::unique_ptr<Stream> stream_;
};

struct Form {
    DType dtype;
    DType accumulation;
    bool a_transposed, b_transposed;
};

/// 2 a b - 3 c, in each batch.
class Product {
public:
    Product(Device& device, Form form)
        : form_(form),
          a_(device, form.dtype, form.a_transposed ? k : m, form.a_transposed ? m : k, 1),
          b_(device, form.dtype, form.b_transposed ? n : k, form.b_transposed ? k : n, 2),
          c_(device, form.dtype, m, n, 3),
          result_(device, form.dtype, m, n, 4) {}

    [[nodiscard]] gpu::Gemm gemm() const {
        return {.a = a_.operand(form_.a_transposed),
                .b = b_.operand(form_.b_transposed),
                .epilogue = {.result = result_.operand().stored, .addend = c_.operand().stored.values, .beta = -3},
                .accumulation = kernel_format(form_.accumulation),
                .alpha = 2,
                .batches = batches,
                .result_batch_stride = m * n};
    }

    [[nodiscard]] Index count_wrong() {
        result_.download();
        Index wrong = 0;
        for (Index i = 0; i < batches * m * n; ++i) {
            const Index batch = i / (m * n);
            const Index row = i / n % m;
            const Index column = i % n;
            double exact = -3 * c_.at(batch, row, column);
            for (Index j = 0; j < k; ++j) {
                exact += 2 * a_.at(batch, row, j, form_.a_transposed) * b_.at(batch, j, column, form_.b_transposed);
            }
            wrong += result_.at(batch, row, column) != exact ? 1 : 0;
        }
        return wrong;
    }

private:
    Form form_;
    Batch a_, b_, c_, result_;
};

std::vector<Form> every_form() {
    std::vector<Form> forms;
    for (const auto& [dtype, accumulation] : {std::pair(DType::F32, DType::F32), std::pair(DType::BF16, DType::F32),
                                              std::pair(DType::F16, DType::F32), std::pair(DType::F16, DType::F16)}) {
        for (const int transposes : {0, 1, 2, 3}) {
            forms.push_back({dtype, accumulation, transposes % 2 == 1, transposes >= 2});
        }
    }
    return forms;
}

/// An fp16 product on the GPU, of a column and a row that each repeat two numbers.
struct OuterProduct {
    static constexpr Index size = 16;

    OuterProduct(DType accumulation, double even, double odd)
        : device(find_backend("cuda").open({})),
          plan(compiled(accumulation)),
          memory(*device, {plan}),
          executable(plan, memory) {
        std::vector<double> values(size);
        for (Index i = 0; i < size; ++i) {
            values[i] = i % 2 == 0 ? even : odd;
        }
        write_doubles(executable, executable.find("a"), values);
        write_doubles(executable, executable.find("b"), values);
    }

    [[nodiscard]] PlanPtr compiled(DType accumulation) const {
        Builder builder;
        const Tensor a = builder.input("a", {DType::F32, {size, 1}});
        builder.output("c", ops::matmul(a, builder.input("b", {DType::F32, {1, size}})));
        Policy policy{.defaults = uniform_choices(DType::F16, DType::F16)};
        policy.rules.push_back({.op = "matmul", .choices = {{Aspect::Accumulation, accumulation}}});
        return compile(builder.finish(), device->target(), {.policy = policy});
    }

    std::unique_ptr<Device> device;
    PlanPtr plan;
    Memory memory;
    Executable executable;
};

} // namespace

class GpuGemmTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { QCOMPARE(simt::fault(), ""); }

    void batches_take_alpha_beta_and_every_transpose() {
        const std::unique_ptr<Device> device = find_backend("cuda").open({});
        const cuda::StreamHandle stream = cuda::make_stream_handle();
        cuda::Blas blas;
        for (const Form& form : every_form()) {
            Product by_library(*device, form);
            Product by_kernel(*device, form);
            cuda::Blas::Algorithm* algorithm = blas.find(by_library.gemm());
            QVERIFY2(algorithm != nullptr, simt::blas_model().last_refusal.c_str());
            blas.enqueue(*algorithm, by_library.gemm(), stream.get());
            kernels::cuda::enqueue(by_kernel.gemm(), stream.get());
            QCOMPARE(cudaStreamSynchronize(stream.get()), cudaSuccess);
            QCOMPARE(by_library.count_wrong(), 0);
            QCOMPARE(by_kernel.count_wrong(), 0);
        }
    }

    void probes_count_what_the_librarys_stores_lose() {
        OuterProduct product(DType::F32, 1e-4, 300);
        Probes probes(product.executable);
        probes.run_steps(0, product.executable.steps());
        const TensorNumerics found = probes.readings().back().numerics;
        // A quarter of the products are 1e-8, and a quarter are 90,000.
        QCOMPARE(found.losses.underflowed, 64);
        QCOMPARE(found.losses.overflowed, 64);
        QCOMPARE(found.non_finite, 64);
    }

    void a_policy_can_sum_in_fp16() {
        OuterProduct product(DType::F16, 3, 5);
        QVERIFY(product.plan->graph.nodes().back().arithmetic.accumulation == DType::F16);
        product.executable.run();
        const std::vector<double> c = read_doubles(product.executable, product.executable.find("c"));
        QCOMPARE(std::ranges::count(c, 9), 64);
        QCOMPARE(std::ranges::count(c, 15), 128);
    }

    /// The sums of 128 such rows fill the room for them.
    void an_epilogue_of_our_own_takes_several_passes() {
        const auto input = [](Shape shape) {
            return ops::CaseInput{ops::CaseInput::Kind::Constant, std::move(shape), -1, 1};
        };
        const ops::FusedMatMul op({.a = true},
                                  {false, false, ops::Epilogue::Last::ActivateBackward, ops::Activation::Silu});
        const CaseOracle oracle({"wide",
                                 {input({2, 130}), input({2, 65600}), input({130, 65600})},
                                 [&](const Tensors& x) { return emit(op, x); }});
        const Index before = simt::blas_model().products;
        const CaseResult result = oracle.check(*find_backend("cuda").open({}));
        QVERIFY2(result.verdict == CaseResult::Verdict::Passed, result.detail.c_str());
        QCOMPARE(simt::blas_model().products - before, 2);
    }

    void products_of_one_form_share_an_algorithm() {
        const std::unique_ptr<Device> device = find_backend("cuda").open({});
        const std::vector<Form> forms = every_form();
        cuda::Blas blas;
        const Index before = simt::blas_model().heuristics;
        const cuda::Blas::Algorithm* first = blas.find(Product(*device, forms[0]).gemm());
        QCOMPARE(blas.find(Product(*device, forms[0]).gemm()), first);
        QVERIFY(blas.find(Product(*device, forms[1]).gemm()) != first);
        QCOMPARE(simt::blas_model().heuristics - before, 2);
    }
};

QTEST_APPLESS_MAIN(GpuGemmTest)
#include "gpu_gemm_test.moc"
