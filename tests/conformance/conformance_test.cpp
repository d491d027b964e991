#include "engine/backends/registry.h"
#include "engine/ops/add.h"
#include "engine/ops/registry.h"
#include "engine/tools/checks/selftest.h"
#include "tests/support/support.h"

#include <set>

using namespace vernier;
using namespace vernier::testing;

namespace {

/// Add, with a wrong gradient rule or else with one element of its fp32 result a little off.
struct FaultyAdd final : Op {
    bool wrong_gradient;

    explicit FaultyAdd(bool in_gradient) : wrong_gradient(in_gradient) {}

    [[nodiscard]] std::string_view name() const override { return "add"; }
    [[nodiscard]] Types infer(const Types& inputs) const override { return {inputs[0]}; }

    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override {
        return {request.incoming(),
                wrong_gradient ? ops::add(request.incoming(), request.incoming()) : request.incoming()};
    }

    void reference(const ReferenceCall& call) const override {
        ops::Add{}.reference(call);
        call.outputs[0].back() += !wrong_gradient && call.types.outputs[0].dtype == DType::F32 ? 1e-4 : 0;
    }
};

} // namespace

class ConformanceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void every_case_passes_on_every_variant_data() {
        QTest::addColumn<QString>("device");
        QTest::addColumn<int>("threads");
#ifndef VERNIER_SANITIZE // There each row takes minutes, and the last runs the references and every kernel too.
        QTest::newRow("reference") << "reference" << 1;
        QTest::newRow("cpu, one thread") << "cpu" << 1;
#endif
        QTest::newRow("cpu, six threads") << "cpu" << 6;
    }

    void every_case_passes_on_every_variant() {
        const QFETCH(QString, device);
        const QFETCH(int, threads);
        Monitor quiet;
        const SelfTestReport report = self_test({.device = device.toStdString(), .threads = threads}, quiet);
        std::set<std::string> ops_run;
        for (const auto& [variant, name, result] : report.rows) {
            QVERIFY2(result.verdict == CaseResult::Verdict::Passed,
                     fmt::format("{} on {}: {}", name, variant, result.detail).c_str());
            ops_run.insert(result.ops.begin(), result.ops.end());
        }
        for (const ops::RegisteredOp& op : ops::registry()) {
            const bool is_decomposed =
                device == "reference" && (op.fusion != nullptr || op.name == "convolution" ||
                                          op.name == "joint_matmul" || op.name.starts_with("residual_"));
            QVERIFY2(ops_run.contains(std::string(op.name)) != is_decomposed,
                     fmt::format("no case runs {}", op.name).c_str());
        }
    }

    void a_planted_fault_is_caught() {
        const std::unique_ptr<Device> device = find_backend("reference").open({});
        const ops::CaseInput input{ops::CaseInput::Kind::Variable, {5, 7}, -1, 1};
        for (const bool in_gradient : {false, true}) {
            const CaseOracle oracle(
                {"planted", {input, input}, [=](const Tensors& x) { return emit(FaultyAdd(in_gradient), x); }});
            const CaseResult result = oracle.check(*device);
            QVERIFY(result.verdict == CaseResult::Verdict::Failed);
            QVERIFY2(result.detail.starts_with(in_gradient ? "against finite differences" : "output 0"),
                     result.detail.c_str());
        }
    }
};

QTEST_APPLESS_MAIN(ConformanceTest)
#include "conformance_test.moc"
