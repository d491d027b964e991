// The kernels for AMX, on the processor's own unit if it has one, and else on the model.

#include "engine/backends/registry.h"
#include "engine/runtime/microbenchmark.h"
#include "engine/tools/checks/conformance.h"
#include "tests/amx/amx_model.h"
#include "tests/support/rig.h"

using namespace vernier;
using namespace vernier::testing;

// The linker sends the engine's calls of enable_amx() to the second.
bool enable_real_amx() asm("__real__ZN7vernier10enable_amxEv");
bool enable_some_amx() asm("__wrap__ZN7vernier10enable_amxEv");

bool enable_some_amx() {
    if (!enable_real_amx()) {
        install_amx_model();
    }
    return true;
}

class AmxTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Device> device_;

private Q_SLOTS:
    void initTestCase() {
        device_ = find_backend("cpu").open({.threads = 3});
        if (device_->target().spec().bf16_unit != "AMX") {
            QSKIP("the kernels around AMX's need a processor with AVX-512");
        }
    }

    void every_case_with_a_product_passes() {
        const Policy bf16{.defaults = uniform_choices(DType::BF16, DType::BF16)};
        const Policy fp32_results{.defaults = uniform_choices(DType::F32, DType::BF16)};
        for (const ops::Case& each : ops::conformance_cases()) {
            if (!QString::fromStdString(each.name).contains(QRegularExpression("^(\\w*matmul|attention|head_loss)"))) {
                continue;
            }
            const CaseOracle oracle(each);
            for (const Policy& policy : {bf16, each.has_blocks() ? Policy{} : fp32_results}) {
                const CaseResult result = oracle.check(*device_, policy);
                QVERIFY2(result.verdict == CaseResult::Verdict::Passed, (each.name + ": " + result.detail).c_str());
            }
        }
        QVERIFY(enable_real_amx() || modelled_tile_products() > 0);
    }

    void training_is_native_and_does_not_depend_on_the_threads() {
        const auto options = [](const char* threads) {
            return options_for("llama-sharded",
                               {{"policy", "auto"}, {"lora", "4"}, {"threads", threads}, {"batch", "2"}});
        };
        Rig one(options("1"));
        QVERIFY(one.workload.config.recorded.policy == "bf16-mixed" && !one.loaded[0].plan().is_emulated());
        QVERIFY(one.trained(2) == Rig(options("5")).trained(2));
    }

    void the_peak_is_of_four_whole_tiles() {
        const std::unique_ptr<Buffer> memory = device_->allocate(Microbenchmark::peak_bytes, 64);
        const PreparedBenchmark peak = device_->prepare_benchmark(
            {Microbenchmark::Kind::Peak, {memory.get(), 0, Microbenchmark::peak_bytes}, DType::BF16});
        QCOMPARE(peak.peak_flops, 3.0 * 4 * 2 * 16 * 16 * 32);
    }
};

QTEST_APPLESS_MAIN(AmxTest)
#include "amx_test.moc"
