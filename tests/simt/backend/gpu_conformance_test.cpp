#include "engine/backends/registry.h"
#include "engine/ops/attention.h"
#include "engine/ops/registry.h"
#include "engine/tools/checks/selftest.h"
#include "tests/simt/cublaslt_model.h"
#include "tests/simt/simt.h"
#include "tests/support/support.h"

#include <set>

using namespace vernier;
using namespace vernier::testing;

namespace {

ops::Case attention_case(Index head_dim) {
    const ops::CaseInput input{ops::CaseInput::Kind::Variable, {1, 37, 1, head_dim}, -1, 1};
    return {"attention", {input, input, input}, [](const Tensors& x) {
                return Tensors{ops::attention(x[0], x[1], x[2], {0.1})};
            }};
}

} // namespace

class GpuConformanceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { QCOMPARE(simt::fault(), ""); }

    void every_case_and_training_passes() {
        simt::insert({});
        Monitor quiet;
        const SelfTestReport report = self_test({.device = "cuda"}, quiet);
        std::set<std::string> ops_run;
        Index trainings = 0;
        for (const auto& [variant, name, result] : report.rows) {
            QVERIFY2(result.verdict == CaseResult::Verdict::Passed,
                     fmt::format("{} on {}: {}", name, variant, result.detail).c_str());
            ops_run.insert(result.ops.begin(), result.ops.end());
            trainings += name.starts_with("training") ? 1 : 0;
        }
        QCOMPARE(ops_run.size(), ops::registry().size() - 2); // A GPU decomposes convolutions, and joins no products.
        QCOMPARE(trainings, 2 * 2 * 4);                       // Variants, families and policies.
        // So cuBLASLt took every product that it was asked for.
        QCOMPARE(simt::blas_model().last_refusal, "");
        QVERIFY(report.warnings.empty());
    }

    /// Such a GPU has less shared memory, so its blocks get fewer warps.
    void wide_heads_fit_a_smaller_gpu_or_are_refused() {
        simt::insert({.capability = 89});
        const std::unique_ptr<Device> device = find_backend("cuda").open({});
        const Policy bf16{.defaults = uniform_choices(DType::BF16, DType::BF16)};
        for (const Index head_dim : {128, 256}) {
            const CaseOracle oracle(attention_case(head_dim));
            for (const CaseResult& result : {oracle.check(*device), oracle.check(*device, bf16)}) {
                QVERIFY2(result.verdict == CaseResult::Verdict::Passed, result.detail.c_str());
            }
        }
        const CaseOracle gemma4(attention_case(512));
        const CaseResult narrow = gemma4.check(*device, bf16);
        QVERIFY2(narrow.verdict == CaseResult::Verdict::Passed, narrow.detail.c_str());
        const CaseResult refused = gemma4.check(*device);
        QVERIFY(refused.verdict == CaseResult::Verdict::Unsupported);
        QVERIFY2(refused.detail.find("shared memory") != std::string::npos, refused.detail.c_str());
    }

    void a_failing_gpu_ends_the_self_test_with_its_rows_so_far() {
        simt::insert({});
        simt::fail_after(20, cudaErrorLaunchFailure);
        Monitor quiet;
        const SelfTestReport report = self_test({.device = "cuda"}, quiet);
        simt::insert({});
        QVERIFY(report.count(CaseResult::Verdict::Passed) > 0);
        QCOMPARE(report.count(CaseResult::Verdict::Failed), 1);
        QVERIFY(report.rows.back().result.detail.find("cudaErrorLaunchFailure") != std::string::npos);
    }
};

QTEST_APPLESS_MAIN(GpuConformanceTest)
#include "gpu_conformance_test.moc"
