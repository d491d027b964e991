#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/core/rounding.h"
#include "engine/formats/policy_file.h"
#include "engine/ops/add.h"
#include "engine/ops/matmul.h"
#include "engine/results/numerics_record.h"
#include "engine/train/outliers.h"
#include "tests/support/rig.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

/// Every byte of the weights and the optimizer's state, but for the loss scale and its counter.
std::vector<std::byte> state_of(Executable& executable) {
    std::vector<std::byte> bytes;
    const Graph& graph = executable.plan().graph;
    for (const Update& update : graph.updates()) {
        if (const Value& state = graph[update.state]; state.type.shape.rank() > 0 && state.role != Role::Gradient) {
            bytes.resize(bytes.size() + state.type.bytes());
            executable.read(update.state, std::span(bytes).last(state.type.bytes()));
            executable.wait();
        }
    }
    return bytes;
}

void set_scale(Rig& rig, double scale) {
    write_doubles(rig.loaded[0], rig.loaded[0].find(port::loss_scale), std::array{scale});
}

/// A graph of two inputs and one output, under a policy.
class Tiny {
public:
    Tiny(const DeviceOptions& options, const char* device, const Shape& a, const Shape& b, Tensor (*op)(Tensor, Tensor),
         const Policy& policy)
        : device_(find_backend(device).open(options)),
          plan_(compile(graph_of(a, b, op), device_->target(), {.policy = policy})),
          memory_(*device_, {plan_}),
          executable(plan_, memory_) {}

    void write(const std::vector<double>& a, const std::vector<double>& b) {
        write_doubles(executable, executable.find("a"), a);
        write_doubles(executable, executable.find("b"), b);
    }

private:
    static Graph graph_of(const Shape& a, const Shape& b, Tensor (*op)(Tensor, Tensor)) {
        Builder builder;
        const Tensor first = builder.input("a", {DType::F32, a});
        builder.output("y", op(first, builder.input("b", {DType::F32, b})));
        return builder.finish();
    }

    std::unique_ptr<Device> device_;
    PlanPtr plan_;
    Memory memory_;

public:
    Executable executable;
};

} // namespace

class MixedPrecisionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_skipped_step_leaves_no_trace_data() {
        QTest::addColumn<QString>("device");
        QTest::addColumn<QString>("policy");
        QTest::addColumn<QString>("optimizer");
        const char* everything =
            R"({"version": 1, "defaults": {"parameters": "e4m3", "activations": "fp16",
                "gradients": "e5m2", "optimizer_state": "e5m2"}})";
        const char* lean =
            R"({"version": 1, "defaults": {"parameters": "fp16", "activations": "fp16"},
                "masters": "none", "rounding": "stochastic"})";
        QTest::newRow("mixed") << "cpu" << "fp16-mixed" << "adamw";
        QTest::newRow("reference") << "reference" << "fp16-mixed" << "adamw";
        QTest::newRow("fp8 state") << "cpu" << everything << "adamw";
        QTest::newRow("lean") << "cpu" << lean << "sgd";
    }

    /// The step after it is the same too, which shows that Adam's count of steps has not moved.
    void a_skipped_step_leaves_no_trace() {
        const QFETCH(QString, device);
        const QFETCH(QString, policy);
        const QFETCH(QString, optimizer);
        const RunOptions options = options_for("gpt2", {{"device", device.toStdString()},
                                                        {"policy", policy.toStdString()},
                                                        {"optimizer", optimizer.toStdString()},
                                                        {"loss_scale", "256"},
                                                        {"accumulate", "2"}});
        Rig skipping(options);
        Rig steady(options);
        const std::span rows = std::span(steady.rows).first(8);
        QVERIFY(!skipping.trainer.step(1, rows, 0.01).skipped() && !steady.trainer.step(1, rows, 0.01).skipped());

        set_scale(skipping, 0x1p31);
        const StepEvent overflow = skipping.trainer.step(2, rows, 0.01);
        QVERIFY(overflow.skip == StepEvent::Skip::NonFinite && std::isfinite(overflow.loss));
        QVERIFY(state_of(skipping.loaded[0]) == state_of(steady.loaded[0]));
        set_scale(skipping, 256);
        QVERIFY(skipping.trainer.step(2, rows, 0.01, {.grad_norm = 1e-9}).skip == StepEvent::Skip::Outlier);
        QVERIFY(skipping.trainer.step(2, rows, 0.01, {.loss = 0.99 * overflow.loss}).skip == StepEvent::Skip::Outlier);

        QVERIFY(!skipping.trainer.step(2, rows, 0.01, {.loss = 1.01 * overflow.loss}).skipped());
        QVERIFY(state_of(skipping.loaded[0]) != state_of(steady.loaded[0]));
        steady.trainer.step(2, rows, 0.01);
        QVERIFY(state_of(skipping.loaded[0]) == state_of(steady.loaded[0]));
    }

    void a_low_precision_copy_that_is_cast_gives_what_a_kept_one_does() {
        for (const char* preset : {"bf16-mixed", "fp8-mixed"}) {
            Policy cast = load_policy(preset);
            cast.keeps_low_precision_copies = false;
            Rig casting(options_for("gpt2", {{"policy", policy_text(cast)}}));
            Rig keeping(options_for("gpt2", {{"policy", preset}}));
            for (Index step = 1; step <= 3; ++step) {
                const std::span rows = std::span(keeping.rows).first(4);
                QVERIFY(casting.trainer.step(step, rows, 0.01).loss == keeping.trainer.step(step, rows, 0.01).loss);
            }
            QVERIFY(casting.loaded[0].plan().arenas[Arena::Optimizer].bytes <
                    keeping.loaded[0].plan().arenas[Arena::Optimizer].bytes);
        }
    }

    void probes_change_nothing() {
        for (const char* policy : {"fp32", "bf16-lean", "fp16-mixed", "fp8-mixed"}) {
            Rig probed(options_for("qwen3-yarn", {{"policy", policy}}));
            Rig plain(options_for("qwen3-yarn", {{"policy", policy}}));
            Probes probes(probed.loaded[0]);
            probed.trainer.step(1, std::span(plain.rows).first(4), 0.01, {}, &probes);
            plain.trainer.step(1, std::span(plain.rows).first(4), 0.01);
            QVERIFY(state_of(probed.loaded[0]) == state_of(plain.loaded[0]));
            QVERIFY(make_record(1, 1, probes.readings()).share_rounded_away().has_value());
        }
    }

    void probes_count_what_storing_loses() {
        for (const char* device : {"cpu", "reference"}) {
            Tiny sum({}, device, {9}, {9}, ops::add, {.pins = {{"add", DType::F16}}});
            sum.write({0, 1e-9, -1e-9, 1, 1.5, -5, 7e4, HUGE_VAL, std::nan("")}, std::vector<double>(9));
            Probes probes(sum.executable);
            probes.run_steps(0, 1);
            const TensorNumerics found = probes.readings().at(0).numerics;
            QCOMPARE((std::vector{found.zeros, found.non_finite, found.losses.underflowed, found.losses.overflowed}),
                     (std::vector<Index>{3, 3, 2, 1}));
            QCOMPARE(found.largest, 5);
            QCOMPARE(found.least_exponent, 0);
            QCOMPARE(found.histogram, (std::vector<Index>{2, 0, 1}));
        }
    }

    /// Small whole numbers keep every fp32 sum exact, so only the accumulator rounds, and the result is known to the
    /// bit.
    void a_narrow_accumulator_rounds_after_every_16_products() {
        constexpr Index m = 7;
        constexpr Index n = 35;
        constexpr Index k = 1100;
        std::vector<double> a(m * k);
        std::vector<double> b(k * n);
        for (std::vector<double>* matrix : {&a, &b}) {
            for (Index i = 0; i < std::ssize(*matrix); ++i) {
                (*matrix)[i] = static_cast<double>(RandomKey(matrix->size()).below(8, i));
            }
        }
        for (const DType dtype : {DType::F16, DType::BF16}) {
            std::vector<double> expected(m * n);
            for (Index i = 0; i < m * n * k; ++i) {
                double& sum = expected[i / k];
                sum += a[i / k / n * k + i % k] * b[i % k * n + i / k % n];
                sum = i % k % 16 == 15 || i % k == k - 1 ? round_to(dtype, sum) : sum;
            }
            for (const Variant& variant : find_backend("cpu").variants()) {
                if (!variant.unavailable) {
                    Tiny product(variant.options, "cpu", {m, k}, {k, n},
                                 [](Tensor x, Tensor y) { return ops::matmul(x, y); },
                                 {.defaults = {{Aspect::Accumulation, dtype}}});
                    product.write(a, b);
                    product.executable.run();
                    QVERIFY2(read_doubles(product.executable, product.executable.find("y")) == expected,
                             variant.name.c_str());
                }
            }
        }
    }

    void a_spike_is_an_outlier_and_a_lasting_rise_is_not() {
        OutlierWindow window(20, 6);
        const auto noisy = [](double level, Index i) { return level * std::exp(0.1 * RandomKey(3).normal(i)); };
        for (Index i = 0; i < 200; ++i) {
            QCOMPARE(std::isinf(window.limit()), i < 10);
            QVERIFY(noisy(2, i) < window.limit());
            window.add(noisy(2, i));
        }
        for (Index i = 0; i < 20; ++i) {
            QVERIFY(i > 5 || noisy(20, i) > window.limit());
            QVERIFY(i < 11 || noisy(20, i) < window.limit());
            window.add(noisy(20, i));
        }
    }
};

QTEST_APPLESS_MAIN(MixedPrecisionTest)
#include "mixed_precision_test.moc"
