#include "engine/data/sampler.h"
#include "engine/options/option_table.h"
#include "engine/results/run_folder.h"
#include "engine/train/open_workload.h"
#include "tests/support/allocations.h"
#include "tests/support/rig.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

std::vector<Index> numbers_of(std::span<const Row> rows) {
    std::vector<Index> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), &Row::index);
    return numbers;
}

} // namespace

class TrainingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_step_allocates_nothing() {
        for (const auto& [name, policy] : {std::pair{"gpt2", "fp32"},
                                           {"qwen3-yarn", "fp32"},
                                           {"gpt2", "fp16-mixed"},
                                           {"gpt2", "fp8-mixed"},
                                           {"qwen3-yarn", "bf16-lean"}}) {
            const Index before_setup = allocations;
            Rig rig(options_for(name, {{"accumulate", "2"}, {"threads", "3"}, {"dropout", "0.1"}, {"policy", policy}}));
            const Index before = allocations;
            const StepEvent event = rig.trainer.step(1, std::span(rig.rows).first(8), 0.01);
            const Index during = allocations - before;
            QVERIFY(before > before_setup && event.loss > 0);
            QCOMPARE(during, 0);
        }
    }

    void results_depend_on_the_seed_and_not_on_the_threads_data() {
        QTest::addColumn<QString>("policy");
        for (const char* policy : {"fp32", "bf16-lean", "fp8-mixed"}) {
            QTest::newRow(policy) << policy;
        }
    }

    void results_depend_on_the_seed_and_not_on_the_threads() {
        const QFETCH(QString, policy);
        // Wide enough that every kernel splits its work.
        const TemporaryFolder folder;
        write_file(folder.path() / "config.json",
                   R"({"model_type":"gpt2","vocab_size":301,"n_embd":192,"n_head":3,"n_layer":1})");
        const auto weights = [&](const char* seed, const char* threads) {
            return Rig(options_for("gpt2", {{"model", folder.path() / "config.json"},
                                            {"batch", "15"},
                                            {"policy", policy.toStdString()},
                                            {"seed", seed},
                                            {"threads", threads}}))
                .trained(15);
        };
        const std::vector<double> first = weights("1", "2");
        QVERIFY(weights("1", "2") == first);
        QVERIFY(weights("1", "1") == first);
        QVERIFY(weights("1", "5") == first);
        QVERIFY(weights("2", "2") != first);
    }

    void a_sparse_step_allocates_nothing_and_does_not_depend_on_the_threads() {
        const TemporaryFolder folder;
        write_file(folder.path() / "config.json",
                   R"({"model_type":"gpt2","vocab_size":301,"n_embd":204,"n_head":3,"n_layer":1})");
        const auto options = [&](const char* threads) {
            return options_for("gpt2", {{"model", folder.path() / "config.json"},
                                        {"batch", "8"},
                                        {"accumulate", "2"},
                                        {"sparsity", "2:4"},
                                        {"sparse_gemm", "true"},
                                        {"threads", threads}});
        };
        Rig rig(options("5"));
        QVERIFY(rig.trained(15) == Rig(options("1")).trained(15));
        const Index before = allocations;
        rig.trainer.step(3, rig.rows, 0.01);
        const Index during = allocations - before;
        QCOMPARE(during, 0);
    }

    void dropout_differs_from_step_to_step() {
        const auto repeats = [](const char* rate) {
            Rig rig(options_for("gpt2", {{"dropout", rate}}));
            const std::span rows = std::span(rig.rows).first(4);
            return rig.trainer.step(1, rows, 0).loss == rig.trainer.step(2, rows, 0).loss;
        };
        QVERIFY(repeats("0"));
        QVERIFY(!repeats("0.2"));
    }

    void a_step_without_targets_changes_nothing() {
        Rig skipping(options_for("llama-sharded"));
        const Row lone_token = skipping.rows[0].first(1);
        QVERIFY(skipping.trainer.step(1, {&lone_token, 1}, 0.01).skipped());
        QVERIFY(skipping.trained(4) == Rig(options_for("llama-sharded")).trained(4));
    }

    void a_seed_gives_the_rows_that_it_always_has() {
        Monitor quiet;
        const RunOptions options = options_for("gpt2", {{"val_fraction", "0.1"}, {"seed", "7"}});
        const Workload workload = open_workload(options, quiet);
        Sampler sampler(workload.data, workload.config.sampling);
        QCOMPARE(sampler.steps_per_epoch(), 4);

        const RandomKey key = RandomKey(7).child("rows");
        const std::vector<Index> lots = key.child("held out").permutation(15);
        std::vector<Index> validation;
        std::vector<Index> training;
        for (Index row = 0; row < 15; ++row) {
            (lots[row] < 2 ? validation : training).push_back(row);
        }
        QCOMPARE(numbers_of(sampler.validation().take(0, 15)), validation);
        for (const Index epoch : {2, 0, 1}) {
            std::vector<Index> expected = training;
            key.child(epoch).shuffle(std::span(expected));
            std::vector<Index> taken;
            for (Index step = 1; step <= 4; ++step) {
                std::ranges::copy(numbers_of(sampler.rows_of(4 * epoch + step)), std::back_inserter(taken));
            }
            QCOMPARE(taken, expected);
        }
    }

    void packed_rows_depend_only_on_the_step_and_allocate_nothing() {
        Monitor quiet;
        const RunOptions options = options_for("llama-sharded", {{"pack", "true"}, {"seq", "40"}, {"batch", "2"}});
        const Workload workload = open_workload(options, quiet);
        Sampler sampler(workload.data, workload.config.sampling);
        for (Index step = 1; step <= 10; ++step) {
            const Index before = allocations;
            const std::span<const Row> rows = sampler.rows_of(step);
            std::ignore = sampler.rows_after(step);
            QCOMPARE(allocations - before, 0);
            Sampler resumed(workload.data, workload.config.sampling);
            QVERIFY(std::ranges::equal(rows, resumed.rows_of(step), [](const Row& a, const Row& b) {
                return std::ranges::equal(a.ids, b.ids) && std::ranges::equal(a.positions, b.positions);
            }));
        }
    }

    void packing_splits_no_record_and_trains_none_on_its_neighbour() {
        Dataset data;
        for (const std::vector<std::int32_t>& ids : {std::vector{1, 2}, {3, 4, 5, 6}, {}, {7, 8, 9}}) {
            data.add({ids, ids});
        }
        RowList tight(data, all_records(data));
        tight.pack_tightly(5, RandomKey(0));
        QCOMPARE(tight.size(), 2);
        const Row row = tight.take(1, 1).front();
        QVERIFY(std::ranges::equal(row.ids, std::vector{7, 8, 9, 1, 2}));
        QVERIFY(std::ranges::equal(row.labels, std::vector{no_label, 8, 9, no_label, 2}));
        QVERIFY(std::ranges::equal(row.positions, std::vector{0, 1, 2, 0, 1}));
        RowList in_order(data, all_records(data));
        in_order.pack_in_order(5);
        QCOMPARE(numbers_of(in_order.take(0, 9)), (std::vector<Index>{0, 1, 3}));
    }

    void options_survive_run_json() {
        const TemporaryFolder folder;
        const RunOptions options = options_for(
            "gpt2", {{"lr", "0.1234567890123"}, {"budget", "3GiB"}, {"no_shuffle", "true"}, {"beta1", "0.5"}});
        write_file(folder.path() / "run.json", run_options_text(options));
        QVERIFY(read_run_options(folder.path() / "run.json") == options);
    }

    void options_are_read_as_people_write_them() {
        const TemporaryFolder folder;
        write_file(folder.path() / "a.json", R"({"optimizer": "SGD", "steps": 1e3, "weight-decay": 0})");
        QVERIFY(read_run_options(folder.path() / "a.json") ==
                (RunOptions{.steps = 1000, .optimizer = "sgd", .weight_decay = 0}));
    }

    void a_flag_lapses_the_config_values_that_went_with_it() {
        RunOptions options = options_for("gpt2", {{"beta1", "0.5"}, {"steps", "7"}, {"threads", "3"}});
        apply_flags(options, {{"optimizer", "sgd"}, {"epochs", "2"}, {"device", "auto"}});
        QVERIFY(!options.beta1 && !options.steps);
        QCOMPARE(options.threads, 3);
    }

    void a_stored_run_of_version_1_opens() {
        const RunRecord run = read_run(fixture("run-v1"));
        QCOMPARE(run.options.steps, 2);
        QCOMPARE(run.options.lr, 0.01);
        QCOMPARE(run.events.size(), 4U);
        QCOMPARE(std::get<StepEvent>(run.events[2]).step, 2);
    }

    void a_stored_run_with_a_diagnosis_and_a_stats_opens() {
        const RunRecord run = read_run(fixture("run-v1-diverged"));
        QVERIFY(std::get<StepEvent>(run.events.front()).skip == StepEvent::Skip::NonFinite);
        const auto& diagnosis = std::get<NonFiniteEvent>(run.events.back());
        QCOMPARE(diagnosis.fix.value_or(Policy{}).pins.at(diagnosis.tensor), DType::BF16);
        const std::vector<TensorNumerics> tensors = NumericsLog(fixture("run-v1-diverged"))[0].tensors;
        QVERIFY(std::ranges::find(tensors, diagnosis.tensor, &TensorNumerics::name)->losses.overflowed > 0);
    }
};

QTEST_APPLESS_MAIN(TrainingTest)
#include "training_test.moc"
