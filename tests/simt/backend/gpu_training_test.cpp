#include "engine/compile/validate.h"
#include "engine/results/run_folder.h"
#include "engine/train/open_workload.h"
#include "engine/train/train.h"
#include "engine/train/training_check.h"
#include "tests/simt/cublaslt_model.h"
#include "tests/simt/simt.h"
#include "tests/support/rig.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

using Flags = std::map<std::string, std::string>;

RunOptions on_gpu(const std::string& model, Flags flags = {}) {
    flags.insert({{"device", "cuda"}, {"batch", "1"}, {"accumulate", "2"}});
    return options_for(model, flags);
}

struct Warnings final : TrainMonitor {
    std::vector<std::string> all;
    void warn(const std::string& message) override { all.push_back(message); }
};

} // namespace

class GpuTrainingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        simt::insert({});
        simt::blas_model() = {};
    }

    void cleanup() { QCOMPARE(simt::fault(), ""); }

    void several_streams_give_the_serial_result_data() {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("policy");
        QTest::newRow("gpt2, fp32") << "gpt2" << "fp32";
        QTest::newRow("gpt2, fp8") << "gpt2" << "fp8-mixed";
        QTest::newRow("llama, fp16") << "llama-sharded" << "fp16-mixed";
        QTest::newRow("qwen3, stochastic rounding") << "qwen3-yarn" << "bf16-lean";
    }

    void several_streams_give_the_serial_result() {
        const QFETCH(QString, model);
        const QFETCH(QString, policy);
        const auto trained = [&](Index streams) {
            simt::insert({.seed = static_cast<std::uint64_t>(streams)});
            const Flags flags{
                {"policy", policy.toStdString()}, {"streams", std::to_string(streams)}, {"dropout", "0.1"}};
            return Rig(on_gpu(model.toStdString(), flags)).trained(2);
        };
        const std::vector<double> serial = trained(1);
        QCOMPARE(simt::counts().widest_graph, 1);
        for (const Index streams : {2, 5}) {
            QVERIFY(trained(streams) == serial);
            QVERIFY(simt::counts().widest_graph > 1);
        }
    }

    /// Their leading dimensions are below what the library's fast kernels need.
    void adapters_of_any_rank_train() {
        for (const char* rank : {"1", "4", "8"}) {
            const auto second_step = [&](Flags flags) {
                flags.insert({"lora", rank});
                Rig rig(on_gpu("llama-sharded", flags));
                rig.trainer.step(1, std::span(rig.rows).first(2), 0.01); // B starts as zeros, which hides A's gradient.
                return rig.trainer.step(2, std::span(rig.rows).first(2), 0.01);
            };
            const StepEvent expected = second_step({{"device", "reference"}, {"frozen_dtype", "bf16"}});
            const StepEvent actual = second_step({{"frozen_dtype", "bf16"}});
            QVERIFY(std::abs(actual.loss / expected.loss - 1) < 1e-4);
            QVERIFY(std::abs(actual.grad_norm / expected.grad_norm - 1) < 1e-4);
            for (const char* policy : {"bf16-mixed", "fp8-mixed"}) {
                const StepEvent narrow = second_step({{"policy", policy}});
                QVERIFY(!narrow.skipped() && narrow.grad_norm > 0);
            }
        }
        QCOMPARE(simt::blas_model().last_refusal, "");
    }

    /// The compiler's check and the emulated GPU's share no code.
    void a_plan_without_its_waits_is_caught_twice() {
        {
            Rig rig(on_gpu("gpt2"));
            auto plan = std::make_shared<Plan>(rig.loaded[0].plan());
            for (Task& task : plan->tasks) {
                task.waits.clear();
            }
            QVERIFY(find_plan_fault(*plan).value_or("").find("at once") != std::string::npos);
            Memory memory(rig.loaded[0].device(), {plan});
            Executable executable(plan, memory);
            executable.run();
            VERIFY_ERROR("CUDA failed", executable.wait());
        }
        QVERIFY(!simt::fault().empty());
        simt::insert({});
    }

    void a_micro_batch_of_a_known_size_is_one_graph_and_allocates_nothing() {
        Rig rig(on_gpu("llama-sharded", {{"policy", "bf16-mixed"}}));
        rig.trainer.step(1, std::span(rig.rows).first(2), 0.01);
        const simt::Counts before = simt::counts();
        const Index heuristics = simt::blas_model().heuristics;
        rig.trainer.step(2, std::span(rig.rows).first(2), 0.01);
        QCOMPARE(simt::counts().graph_launches - before.graph_launches, 2);
        QCOMPARE(simt::counts().allocations, before.allocations);
        QCOMPARE(simt::counts().pageable_uploads, 0);
        QCOMPARE(simt::blas_model().heuristics, heuristics);
    }

    void prefetched_rows_are_used_only_if_they_are_the_next() {
        const auto second_step = [](std::optional<Index> hinted_row) {
            Rig rig(on_gpu("gpt2", {{"accumulate", "1"}}));
            const std::span rows(rig.rows);
            rig.trainer.step(1, rows.first(1), 0.01, {}, nullptr,
                             hinted_row ? rows.subspan(*hinted_row) : rows.first(0));
            const Index before = simt::counts().pinned_uploads;
            const double loss = rig.trainer.step(2, rows.subspan(1, 1), 0.01).loss;
            return std::pair(loss, simt::counts().pinned_uploads - before);
        };
        const auto [loss, uploads] = second_step(std::nullopt);
        QCOMPARE(second_step(0).first, loss);
        const auto [hinted_loss, hinted_uploads] = second_step(1);
        QCOMPARE(hinted_loss, loss);
        QVERIFY(hinted_uploads < uploads);
    }

    void uploads_larger_than_the_pinned_buffers_arrive_whole() {
        const std::unique_ptr<Device> device = open_workload(on_gpu("gpt2"), quiet_).config.device.open(quiet_);
        std::vector<std::byte> sent(3'500'001);
        for (Index i = 0; i < std::ssize(sent); ++i) {
            sent[i] = static_cast<std::byte>(RandomKey(1).word(i));
        }
        const std::unique_ptr<Buffer> buffer = device->allocate(std::ssize(sent), 4096);
        const std::unique_ptr<Stream> stream = device->make_stream();
        std::vector<std::byte> received(sent.size());
        stream->upload(sent, {buffer.get(), 0, std::ssize(sent)});
        stream->download({buffer.get(), 0, std::ssize(sent)}, received);
        stream->wait();
        QVERIFY(received == sent);
    }

    void a_skipped_step_changes_no_weight() {
        Rig rig(on_gpu("llama-sharded", {{"policy", "fp16-mixed"}, {"loss_scale", "1e12"}}));
        const std::vector<double> once = rig.trained(2);
        QVERIFY(rig.trained(2) == once);
        const StepEvent event = rig.trainer.step(5, std::span(rig.rows).first(2), 0.01);
        QVERIFY(event.skip == StepEvent::Skip::NonFinite);
        QCOMPARE(event.loss_scale, static_cast<double>(1e12F) / 16);
    }

    void probes_change_nothing() {
        const RunOptions options = on_gpu("gpt2", {{"policy", "fp16-mixed"}, {"loss_scale", "64"}});
        Rig plain(options);
        Rig probed(options);
        Probes probes(probed.loaded[0]);
        plain.trainer.step(1, std::span(plain.rows).first(2), 0.01);
        probed.trainer.step(1, std::span(probed.rows).first(2), 0.01, {}, &probes);
        QVERIFY(plain.trained(2) == probed.trained(2));
    }

    void without_an_algorithm_the_plain_kernel_runs_and_says_so() {
        simt::blas_model().offers_algorithms = false;
        Warnings warnings;
        const CaseResult result = TrainingOracle("gpt2").check({.device = "cuda", .policy = "bf16-mixed"}, warnings);
        QVERIFY2(result.verdict == CaseResult::Verdict::Passed, result.detail.c_str());
        QCOMPARE(simt::blas_model().products, 0);
        QCOMPARE(warnings.all.size(), 1);
        QVERIFY(warnings.all[0].starts_with("cuBLASLt offers no algorithm"));
    }

    void a_refused_epilogue_leaves_the_product_to_the_library() {
        simt::blas_model().offers_epilogues = false;
        Warnings warnings;
        const CaseResult result = TrainingOracle("gpt2").check({.device = "cuda", .policy = "bf16-mixed"}, warnings);
        QVERIFY2(result.verdict == CaseResult::Verdict::Passed, result.detail.c_str());
        QVERIFY(simt::blas_model().products > 0);
        QVERIFY(warnings.all.empty());
    }

    void a_type_that_the_gpu_lacks_is_refused() {
        simt::insert({.capability = 80});
        VERIFY_ERROR("(compute capability 8.0) has no fp8 tensor cores",
                     Rig(on_gpu("gpt2", {{"policy", "fp8-mixed"}})));
    }

    void too_little_memory_is_found_when_planning_and_when_allocating() {
        simt::insert({.memory_bytes = std::size_t{64} << 20});
        VERIFY_ERROR("does not fit in the GPU's memory", Rig(on_gpu("gpt2")));
        const std::unique_ptr<Device> device = open_workload(on_gpu("gpt2"), quiet_).config.device.open(quiet_);
        VERIFY_ERROR("the GPU is out of memory: 1.00 GiB more is needed", device->allocate(Index{1} << 30, 64));
        QVERIFY(device->allocate(1024, 64) != nullptr);
    }

    void a_failing_gpu_leaves_the_run_folder_whole() {
        const TemporaryFolder scratch;
        const RunOptions options = on_gpu("gpt2", {{"out", scratch.path() / "run"}, {"steps", "1000"}});
        simt::fail_after(2000, cudaErrorIllegalAddress);
        Warnings monitor;
        const QString message = error_of([&] { train(options, monitor); });
        simt::insert({});
        const RunRecord run = read_run(options.out);
        QVERIFY(!run.events.empty());
        QVERIFY2(message.contains("cudaErrorIllegalAddress"), qPrintable(message));
        QVERIFY2(message.contains(QString("after step %1").arg(run.events.size())), qPrintable(message));
        QVERIFY(!path_exists(model_folder(options.out)));
    }

private:
    Monitor quiet_;
};

QTEST_APPLESS_MAIN(GpuTrainingTest)
#include "gpu_training_test.moc"
