#include "engine/backends/registry.h"
#include "engine/models/open_model.h"
#include "engine/options/option_table.h"
#include "engine/results/run_folder.h"
#include "engine/runtime/transfer.h"
#include "engine/train/feeder.h"
#include "engine/train/learning_rate.h"
#include "engine/train/open_workload.h"
#include "engine/train/train.h"
#include "engine/train/trainer.h"
#include "tests/support/generation_rig.h"
#include "tests/support/support.h"

#include <cmath>

using namespace vernier;
using namespace vernier::testing;

namespace {

using Values = std::vector<double>;

/// The bound that Vernier promises, on the L2 norm of the difference over that of transformers' tensor.
constexpr double tolerance = 1e-4;

Values values_of(const StoredTensor& tensor) {
    Values values(tensor.shape.elements());
    tensor.read(0, DType::F64, std::as_writable_bytes(std::span(values)));
    return values;
}

Values minus(Values a, const Values& b) {
    std::ranges::transform(a, b, a.begin(), std::minus{});
    return a;
}

double norm(const Values& values) {
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

void verify_close(const Values& actual, const Values& expected, const std::string& what) {
    QCOMPARE(actual.size(), expected.size());
    const double error = norm(minus(actual, expected)) / norm(expected);
    QVERIFY2(error <= tolerance, fmt::format("{} is off by {:.2g}", what, error).c_str());
}

/// One row for each model, on each way of running it.
void add_rows() {
    QTest::addColumn<QString>("model");
    QTest::addColumn<QString>("device");
    QTest::addColumn<QString>("isa");
    QTest::addColumn<QString>("gemm");
    for (const fs::directory_entry& folder : fs::directory_iterator(fixture("models"))) {
        for (const DeviceStatus& device : list_devices()) {
            for (const Variant& variant : device.variants) {
                if (!variant.unavailable) {
                    QTest::addRow("%s, %s", folder.path().filename().c_str(), variant.name.c_str())
                        << QString(folder.path().c_str()) << QString(device.spec.name.c_str())
                        << QString(variant.options.isa.c_str()) << QString(variant.options.gemm.c_str());
                }
            }
        }
    }
}

RunOptions options_of_row() {
    const QFETCH(QString, model);
    const QFETCH(QString, device);
    const QFETCH(QString, isa);
    const QFETCH(QString, gemm);
    const fs::path folder = model.toStdString();
    RunOptions options = read_run_options(folder / "options.json");
    apply_flags(options, {{"model", folder}, {"data", folder / "rows.jsonl"}, {"device", device.toStdString()}});
    options.policy = "fp32";
    options.isa = isa.toStdString();
    options.gemm = gemm.toStdString();
    return options;
}

StoredTensors expected_for(const RunOptions& options) {
    return open_safetensors(fs::path(options.model) / "expected.safetensors");
}

StoredTensors weights_in(const fs::path& folder) {
    Monitor quiet;
    const std::unique_ptr<Model> model = open_model(folder, quiet);
    model->bind_weights();
    return model->weights();
}

/// Compares the change of each weight, which is a far harder test than the weight itself.
void verify_training(RunOptions options) {
    const TemporaryFolder out;
    options.out = out.path();
    TrainMonitor quiet;
    const TrainResult result = train(options, quiet);

    const StoredTensors expected = expected_for(options);
    Values losses;
    Values norms;
    for (const RunEvent& event : read_run(out.path()).events) {
        losses.push_back(std::get<StepEvent>(event).loss);
        norms.push_back(std::get<StepEvent>(event).grad_norm);
    }
    verify_close(losses, values_of(expected.at("losses")), "the loss");
    verify_close(norms, values_of(expected.at("grad_norms")), "the gradient norm");
    const StoredTensors initial = weights_in(options.model);
    for (const auto& [name, tensor] : weights_in(result.model)) {
        const Values trained = values_of(tensor);
        const Values start = values_of(initial.at(name));
        if (!expected.contains(name)) {
            QVERIFY2(trained == start, name.c_str()); // PyTorch does not train it.
            continue;
        }
        verify_close(minus(trained, start), minus(values_of(expected.at(name)), start), "the change of " + name);
    }
}

} // namespace

/// Against transformers and PyTorch, by way of tests/fixtures/generate_models.py.
class ModelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void logits_and_gradients_data() { add_rows(); }

    void logits_and_gradients() {
        const RunOptions options = options_of_row();
        const StoredTensors expected = expected_for(options);
        Monitor quiet;
        const Workload workload = open_workload(options, quiet);
        LoadedModel loaded(workload, prepare(workload, {Purpose::Predict, Purpose::Train}, quiet), quiet);
        LoadedPlan& predicting = loaded[0];
        LoadedPlan& training = loaded[1];
        const std::vector<Row> rows = workload.data.rows.rows();

        Feeder feeder(predicting);
        feeder.feed(feeder.at(rows, 0));
        predicting.run();
        verify_close(read_doubles(predicting, predicting.find(port::logits)), values_of(expected.at("logits")),
                     "the logits");

        Trainer(training, 0).step(1, std::span(rows).first(options.batch), 0);
        std::vector<ParameterSpec> parameters = workload.model->parameters();
        std::erase_if(parameters, std::mem_fn(&ParameterSpec::is_buffer));
        QCOMPARE(2 * parameters.size() + 3, expected.size()); // with the logits, losses and norms
        for (const ParameterSpec& parameter : parameters) {
            const std::string name = parameter.name + suffix::gradient;
            verify_close(read_doubles(training, training.find(name)), values_of(expected.at(name)), name);
        }
    }

    void logits_through_the_cache_data() { add_rows(); }

    /// The rows are longer than any fixture's window.
    void logits_through_the_cache() {
        RunOptions options = options_of_row();
        const StoredTensor stored = expected_for(options).at("logits");
        const Values expected = values_of(stored);
        const Index tokens = stored.shape[1];
        // Token by token; padded chunks and then single tokens; chunks longer than the window; whole.
        for (const auto& [chunk, prefilled] :
             {std::pair<Index, Index>{1, 1}, {3, tokens - 5}, {tokens / 2, tokens - 2}, {tokens, tokens}}) {
            options.chunk = chunk;
            GenerationRig rig(options, tokens);
            const std::vector<float> logits = rig.logits(rig.workload.data.rows.rows().front().ids, prefilled);
            const auto from = [&](Index token) { return expected.begin() + token * stored.shape.columns(); };
            verify_close({logits.begin(), logits.end()}, {from(prefilled - 1), from(tokens)},
                         fmt::format("in chunks of {}, the logits", chunk));
        }
    }

    void five_steps_data() { add_rows(); }

    void five_steps() { verify_training(options_of_row()); }

    void five_steps_of_one_row_a_batch_data() { add_rows(); }

    void five_steps_of_one_row_a_batch() {
        RunOptions options = options_of_row();
        std::swap(options.batch, options.accumulate);
        verify_training(options);
    }

    void schedules() {
        const JsonDocument expected = JsonDocument::load(fixture("schedules.json"));
        using enum ScheduleConfig::Decay;
        for (const auto& [name, decay] :
             {std::pair{"constant", Constant}, {"linear", Linear}, {"cosine", Cosine}, {"wsd", Wsd}}) {
            const LearningRate rate({.lr = 1, .decay = decay, .warmup = 3}, 20);
            const std::vector<JsonView> rates = expected.root()[name].items();
            for (Index step = 1; step <= 20; ++step) {
                QCOMPARE(rate.at(step), rates.at(step - 1).number());
            }
        }
    }
};

QTEST_APPLESS_MAIN(ModelsTest)
#include "models_test.moc"
