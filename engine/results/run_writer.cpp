#include "engine/results/run_writer.h"

#include "engine/formats/safetensors.h"
#include "engine/formats/tensorboard.h"
#include "engine/hub/model_files.h"
#include "engine/options/option_table.h"
#include "engine/results/run_folder.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr const char* tensorboard_file = "events.out.tfevents.0.vernier";

fs::path in_new_folder(const fs::path& folder, const char* file) {
    make_folders(folder);
    return folder / file;
}

/// A log that has been cut short by other means may end within a record, so nothing can follow it.
void cut_back(const fs::path& log, Index bytes, Monitor& monitor) {
    if (!path_exists(log)) {
        return;
    }
    if (File file(log, File::Mode::Append); file.size() >= bytes) {
        file.truncate(bytes);
    } else {
        monitor.warn(
            fmt::format("{}: the log is shorter than at the checkpoint, so a new one begins; the old one is {}",
                        log.string(), set_aside(log).filename().string()));
    }
}

/// The record of its end goes first, since a run that has one is finished. Its model stays until there is a new one.
fs::path rewind(const RunOptions& options, const LogSizes& kept, Monitor& monitor) {
    fs::path folder = options.out;
    remove_staged(folder);
    remove_staged(checkpoints_folder(folder));
    remove_whole(folder / memory_file);
    write_file(folder / run_options_file, run_options_text(options));
    cut_back(folder / events_file, kept.events, monitor);
    cut_back(folder / numerics_file, kept.numerics, monitor);
    cut_back(folder / tensorboard_file, kept.tensorboard, monitor);
    return folder;
}

std::string scalars_record(Index step, const std::string& prefix, Metrics metrics, const Metrics& usual) {
    metrics.insert(usual.begin(), usual.end());
    std::vector<tensorboard::Scalar> scalars;
    for (const auto& [name, value] : metrics) {
        scalars.push_back({prefix + name, value});
    }
    return tensorboard::scalars_record(step, scalars);
}

std::string tensorboard_record(const RunEvent& event) {
    if (const auto* validation = std::get_if<EvalEvent>(&event)) {
        return scalars_record(validation->step, "eval/", validation->metrics, {{"loss", validation->loss}});
    }
    const auto* step = std::get_if<StepEvent>(&event);
    if (step == nullptr || step->tokens == 0) {
        return {};
    }
    return scalars_record(step->step, "train/", step->metrics,
                          {{"loss", step->loss},
                           {"grad_norm", step->grad_norm},
                           {"learning_rate", step->lr},
                           {"loss_scale", step->loss_scale},
                           {"tokens_per_second", static_cast<double>(step->all_tokens) / step->seconds}});
}

Index synced_size(File& file) {
    file.sync();
    return file.size();
}

} // namespace

void require_vacant(const fs::path& path) {
    if (path.empty()) {
        throw bad_input("--out is required: name a folder for the run");
    }
    if (path_exists(path) && !is_folder(path)) {
        throw bad_input("{}: --out must be a folder, and this is a file", path.string());
    }
    for (const fs::path& part :
         {path / run_options_file, path / events_file, path / numerics_file, path / memory_file,
          path / tensorboard_file, model_folder(path), adapter_folder(path), checkpoints_folder(path),
          path / inputs_file, fixed_policy_file(path), path / reference_file}) {
        // A run that was killed before it had begun leaves this one.
        if (!is_taken(part) || (part.filename() == inputs_file && has_format(part, inputs_format))) {
            continue;
        }
        if (is_run(path)) {
            throw bad_input("{}: the folder already holds a run; choose another --out, or go on with it by --resume",
                            path.string());
        }
        throw bad_input("{}: the folder already holds {}, which a run would write over; choose another --out",
                        path.string(), part.filename().string());
    }
    if ((path_exists(path / "config.json") || path_exists(path / graph_file)) &&
        (path_exists(path / weights_file) || path_exists(path / weights_index_file))) {
        throw bad_input("{}: the folder holds a model; choose another --out", path.string());
    }
}

RunLock::RunLock(const fs::path& run) : file_(in_new_folder(run, lock_file), File::Mode::Append) {
    if (!file_.try_lock()) {
        throw bad_input("{}: another process is writing this run", run.string());
    }
}

RunWriter::RunWriter(const RunOptions& options, const LogSizes& kept, Monitor& monitor)
    : folder_(rewind(options, kept, monitor)),
      events_(folder_ / events_file, File::Mode::Append),
      tensorboard_(folder_ / tensorboard_file, File::Mode::Append) {
    if (tensorboard_.size() == 0) {
        tensorboard_.write(tensorboard::header_record());
    }
}

void RunWriter::log(const RunEvent& event) {
    events_.write(to_line(event) + "\n");
    tensorboard_.write(tensorboard_record(event));
}

void RunWriter::log(const NumericsRecord& record) {
    File(folder_ / numerics_file, File::Mode::Append).write(to_text(json_of(record)) + "\n");
}

LogSizes RunWriter::sync() {
    LogSizes sizes{.events = synced_size(events_), .tensorboard = synced_size(tensorboard_)};
    if (path_exists(folder_ / numerics_file)) {
        File numerics(folder_ / numerics_file, File::Mode::Append);
        sizes.numerics = synced_size(numerics);
    }
    return sizes;
}

void RunWriter::record_end(Index predicted_bytes, Index measured_bytes, const TrainResult& result,
                           Index planned_steps) {
    const Json record{{"format", "vernier-memory"},         {"version", memory_version},
                      {"predicted_bytes", predicted_bytes}, {"measured_bytes", measured_bytes},
                      {"stopped", result.stopped},          {"kept_step", result.saved_step()},
                      {"planned_steps", planned_steps}};
    write_file(folder_ / memory_file, to_text(record, 2) + "\n");
}

} // namespace vernier
