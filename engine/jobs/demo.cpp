#include "engine/jobs/demo.h"

#include "engine/backends/registry.h"
#include "engine/jobs/feeder.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/option_subsets.h"
#include "engine/jobs/run_folder.h"
#include "engine/jobs/run_writer.h"
#include "engine/runtime/transfer.h"

#include <fmt/format.h>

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

/// Writes the model's config and the data into the run's folder, so that its run.json can be run again.
JobOptions write_inputs(const Demo& demo, const Dataset& data, JobOptions options) {
    const fs::path folder = fs::path(options.out) / "demo";
    if (path_exists(folder)) {
        throw bad_input("{}: the demo would write over this; choose another --out", folder.string());
    }
    std::string lines;
    for (const Row& row : data.rows()) {
        lines += fmt::format("{{\"input_ids\":[{}],\"labels\":[{}]}}\n", fmt::join(row.ids, ","),
                             fmt::join(row.labels, ","));
    }
    options.model = folder / "config.json";
    options.data = folder / "data.jsonl";
    make_folders(folder);
    write_file(options.model, demo.config);
    write_file(options.data, lines);

    options.batch = demo.batch;
    options.seq = std::ssize(data[0].ids); // A demo's rows are equally long.
    options.steps = demo.steps;
    options.lr = demo.learning_rate;
    options.warmup = demo.steps / 20;
    options.eval_every = demo.steps / 10;
    options.checkpoint_every = 0;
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

double accuracy(JobOptions options, const std::vector<Row>& rows, Monitor& monitor) {
    options.model = model_folder(options.out);
    Job job(without_data(options), monitor);
    LoadedModel loaded(job, job.prepare({Purpose::Predict}), monitor);
    Executable& executable = loaded[0];

    Feeder feeder(executable);
    const Index classes = job.model().config().vocabulary_size;
    std::vector<double> logits;
    double right = 0;
    for (Index i = 0; i < std::ssize(rows); ++i) {
        const Index in_batch = i % feeder.batch();
        if (in_batch == 0) {
            feeder.feed(std::span(rows).subspan(i));
            executable.run();
            logits = read_doubles(executable, executable.find(port::logits));
        }
        right += is_answered(rows[i], std::span(logits).subspan(in_batch * feeder.tokens() * classes), classes) ? 1 : 0;
    }
    return right / static_cast<double>(rows.size());
}

} // namespace

DemoResult run_demo(const Demo& demo, const JobOptions& options, TrainMonitor& monitor) {
    JobOptions job = options;
    std::optional<TemporaryFolder> scratch;
    if (job.out.empty()) {
        job.out = scratch.emplace().path();
    }
    // Whatever could be refused is tried before a file is written.
    require_vacant(job.out);
    find_backend(job.device, job.device_options()).open(job.device_options());

    const Rows rows = generate(demo, job.seed);
    job = write_inputs(demo, rows.training, job);
    const TrainResult training = train(job, monitor);
    monitor.throw_if_stopped();
    return {training, accuracy(job, rows.test.rows(), monitor), rows.test.size()};
}

} // namespace vernier
