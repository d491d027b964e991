#include "engine/tools/demo.h"

#include "engine/formats/run_layout.h"
#include "engine/models/open_model.h"
#include "engine/options/option_subsets.h"
#include "engine/runtime/transfer.h"
#include "engine/tools/evaluate.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"
#include "engine/train/own_inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace vernier {
namespace {

constexpr Index test_questions = 1000;

struct Rows {
    Dataset training;
    Dataset test; ///< None of these is among the training rows.
};

Rows generate(const Demo& demo, Index seed) {
    const RandomKey key = RandomKey(seed).child("demo");
    Rows rows;
    std::set<std::vector<std::int32_t>> seen;
    for (Index i = 0; rows.test.size() < test_questions; ++i) {
        Dataset one;
        demo.add_row(one, key.child(i));
        if (seen.emplace(one[0].ids.begin(), one[0].ids.end()).second) {
            (rows.training.size() < demo.batch * demo.steps ? rows.training : rows.test).add(one[0]);
        }
    }
    return rows;
}

RunOptions write_inputs(const Demo& demo, const Dataset& data, const OwnInputs& folder, RunOptions options) {
    std::string lines;
    for (const Row& row : data.rows()) {
        lines += fmt::format("{{\"input_ids\":[{}],\"labels\":[{}]}}\n", fmt::join(row.ids, ","),
                             fmt::join(row.labels, ","));
    }
    options.model = folder.path("config.json");
    options.data = folder.path("data.jsonl");
    write_file(options.model, demo.config);
    write_file(options.data, lines);
    options.seq = std::ssize(data[0].ids); // A demo's rows are equally long.
    return options;
}

/// If the likeliest token is right at every step of the true answer, greedy decoding gives that answer.
bool is_answered(const Row& row, std::span<const double> logits, Index classes) {
    for (Index i = 1; i < std::ssize(row.labels); ++i) {
        const std::span<const double> scores = logits.subspan((i - 1) * classes, classes);
        if (row.labels[i] != no_label && std::ranges::max_element(scores) - scores.begin() != row.labels[i]) {
            return false;
        }
    }
    return true;
}

double accuracy(RunOptions options, const std::vector<Row>& rows, Monitor& monitor) {
    options.model = model_folder(options.out);
    const Workload workload = open_workload(without_data(options), monitor);
    LoadedModel loaded(workload, prepare(workload, {Purpose::Predict}, monitor), monitor);
    LoadedPlan& executable = loaded[0];

    Feeder feeder(executable);
    const Index classes = language_model(*workload.model).config().vocabulary_size;
    std::vector<double> logits;
    double right = 0;
    for (Index i = 0; i < std::ssize(rows); ++i) {
        const Index in_batch = i % executable.shape().rows;
        if (in_batch == 0) {
            feeder.feed(feeder.at(rows, i));
            executable.run();
            logits = read_doubles(executable, executable.find(port::logits));
        }
        right +=
            is_answered(rows[i], std::span(logits).subspan(in_batch * executable.shape().row_tokens * classes), classes)
                ? 1
                : 0;
    }
    return right / static_cast<double>(rows.size());
}

DemoResult run_language_model(const Demo& demo, const OwnInputs& folder, RunOptions settings, TrainMonitor& monitor) {
    const Rows rows = generate(demo, settings.seed);
    settings = write_inputs(demo, rows.training, folder, settings);
    const TrainResult training = train(settings, monitor);
    monitor.throw_if_stopped();
    return {training, accuracy(settings, rows.test.rows(), monitor), rows.test.size()};
}

/// `part` is "train" or "t10k", as the files' names begin.
std::string fashion_mnist(const std::string& folder, std::string_view part) {
    const fs::path home = folder.empty() ? "/usr/share/datasets/fashion-mnist" : folder;
    const auto file = [&](std::string_view ending) {
        const fs::path plain = home / fmt::format("{}-{}-ubyte", part, ending);
        const fs::path packed = plain.string() + ".gz";
        if (!path_exists(plain) && !path_exists(packed)) {
            throw Error(folder.empty() ? Error::Kind::Unmet : Error::Kind::BadInput,
                        fmt::format("{} is missing; install Debian's dataset-fashion-mnist, or give the folder of "
                                    "Fashion-MNIST's four files as --data",
                                    packed.string()));
        }
        return (path_exists(plain) ? plain : packed).string();
    };
    const std::string images = file("images-idx3");
    return fmt::format("image={},label={}", images, file("labels-idx1"));
}

DemoResult run_network(const Demo& demo, const OwnInputs& folder, RunOptions settings, TrainMonitor& monitor) {
    RunOptions test = only(settings, {OptionGroup::Device});
    if (demo.reads_images()) {
        const std::string images = settings.data;
        settings.data = fashion_mnist(images, "train");
        test.data = fashion_mnist(images, "t10k");
    } else {
        const RandomKey key = RandomKey(settings.seed).child("demo");
        nn::save(demo.generate(demo.batch * demo.steps, key.child(0).bits()),
                 settings.data = folder.path("train.safetensors"));
        nn::save(demo.generate(test_questions, key.child(1).bits()), test.data = folder.path("test.safetensors"));
    }
    demo.build().save(settings.model = folder.path(graph_file));
    const TrainResult training = train(settings, monitor);
    monitor.throw_if_stopped();

    test.model = training.model;
    test.batch = demo.batch;
    const Evaluation tested = evaluate(test, monitor);
    return {training, tested.accuracy.value_or(0), tested.scored};
}

} // namespace

DemoResult run_demo(const Demo& demo, const RunOptions& options, TrainMonitor& monitor) {
    if (!options.data.empty() && !demo.reads_images()) {
        throw bad_input("--data applies only to the demos that read Fashion-MNIST; {} makes its own", demo.name);
    }
    RunOptions settings = options;
    settings.batch = demo.batch;
    settings.steps = demo.steps;
    settings.lr = demo.learning_rate;
    settings.warmup = std::floor(static_cast<double>(demo.steps) / 20);
    settings.eval_every = demo.steps / 10;
    std::optional<TemporaryFolder> scratch;
    if (settings.out.empty()) {
        settings.out = scratch.emplace().path();
    }
    const OwnInputs folder(settings.out, demo_folder);
    return (demo.build != nullptr ? run_network : run_language_model)(demo, folder, settings, monitor);
}

} // namespace vernier
