#include "engine/runtime/transfer.h"
#include "tests/support/rig.h"
#include "tests/support/support.h"

#include <QTest>

using namespace vernier;
using namespace vernier::testing;

namespace {

/// The loss and then every gradient of two batches, after a step that moves any adapter off its zeros.
std::vector<double> results_of(const Planner& planner, const Savings& savings) {
    Monitor quiet;
    const Workload& workload = planner.workload();
    LoadedModel loaded(workload, planner.compile({Purpose::Train}, savings), quiet);
    Trainer trainer(loaded[0], 3);
    const std::vector<Row> rows = workload.data.rows.rows();
    trainer.step(1, std::span(rows).first(6), 0.01);
    std::vector results{trainer.step(2, std::span(rows).subspan(6, 5), 0).loss};
    for (const TrainedParameter& each : trained_parameters(loaded[0].plan().graph)) {
        std::ranges::copy(read_doubles(loaded[0], each.gradient), std::back_inserter(results));
    }
    return results;
}

/// Only the order of fp32 sums differs, over some hundred terms each, which stays below 1e-5 of a norm.
void verify_alike(std::span<const double> found, std::span<const double> expected) {
    QCOMPARE(found.size(), expected.size());
    double apart = 0;
    double size = 0;
    for (std::size_t i = 1; i < found.size(); ++i) {
        apart += std::pow(found[i] - expected[i], 2);
        size += std::pow(expected[i], 2);
    }
    QVERIFY(std::abs(found[0] - expected[0]) <= 1e-5 * expected[0]);
    QVERIFY2(size > 0 && std::sqrt(apart / size) <= 1e-5, std::to_string(std::sqrt(apart / size)).c_str());
}

Dataset rows_of_lengths(const std::vector<Index>& lengths) {
    Dataset data;
    for (const Index length : lengths) {
        const std::vector<std::int32_t> ids(length, 1);
        data.add({ids, ids});
    }
    return data;
}

std::optional<RowLengths> lengths_of(const Dataset& data, Index row_tokens) {
    Monitor quiet;
    return ragged_lengths(row_stats_of(data, quiet), 4, row_tokens, false);
}

} // namespace

class RaggedTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_step_is_the_padded_one_however_it_is_cut_data() {
        QTest::addColumn<QString>("model");
        QTest::addColumn<bool>("adapts");
        QTest::newRow("dropout everywhere") << "gpt2" << false;
        QTest::newRow("GQA in a window, with adapters") << "qwen2-window" << true;
        QTest::newRow("shared keys and per-layer inputs") << "gemma4-shared-kv" << false;
    }

    /// Unused memory is poisoned in one of the runs, so reading beyond the tokens would show.
    void a_step_is_the_padded_one_however_it_is_cut() {
        const QFETCH(QString, model);
        const QFETCH(bool, adapts);
        RunOptions options = options_for(
            model.toStdString(), {{"batch", "3"}, {"accumulate", "2"}, {"dropout", "0.2"}, {"optimizer", "sgd"}});
        if (adapts) {
            apply_flags(options, {{"lora", "2"}, {"lora_dropout", "0.1"}});
        }
        Monitor quiet;
        const Workload workload = open_workload(options, quiet);
        workload.model->bind_weights();
        Planner planner(workload, quiet);
        QVERIFY(planner.batch.ragged);
        const std::vector<double> whole = results_of(planner, {});
        planner.config.checks_memory = true;
        const std::vector<double> cut = results_of(planner, {planner.batch.least_size()});
        planner.config.checks_memory = false;
        planner.batch.ragged.reset();
        const std::vector<double> padded = results_of(planner, {});
        verify_alike(whole, padded);
        verify_alike(cut, padded);
    }

    void a_micro_batch_holds_what_fits_of_one_batch() {
        const Dataset data = rows_of_lengths({5, 5, 1, 10, 0, 2, 2});
        const std::vector<Row> rows = data.rows();
        std::vector<Index> ends;
        for (const MicroBatch& batch : micro_batches_of(rows, {3, 10, 10})) {
            ends.push_back(batch.end());
        }
        QCOMPARE(ends, (std::vector<Index>{2, 3, 5, 6, 7}));
    }

    void one_long_record_takes_room_for_itself_alone() {
        std::vector<Index> lengths(400, 20);
        lengths.push_back(2000);
        const RowLengths found = lengths_of(rows_of_lengths(lengths), 2000).value_or(RowLengths{});
        QCOMPARE(found.largest_batch, 2060);
        QCOMPARE(found.usual_batch, 2048);
    }

    void full_rows_are_not_ragged() {
        QVERIFY(!lengths_of(rows_of_lengths({16, 16, 16, 2}), 16));
        QVERIFY(lengths_of(rows_of_lengths({16, 16, 8, 2}), 16));
    }
};

QTEST_APPLESS_MAIN(RaggedTest)
#include "ragged_test.moc"
