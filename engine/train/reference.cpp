#include "engine/train/reference.h"

#include "engine/formats/run_layout.h"
#include "engine/formats/safetensors.h"

namespace vernier {
namespace {

constexpr const char* hashes_tensor = "rows";
constexpr const char* log_probs_tensor = "log_probs";

template <class Item>
TensorToWrite as_pairs(const char* name, DType dtype, const std::vector<Item>& items) {
    return {name, {dtype, {std::ssize(items), 2}}, [&](File& file) { file.write(std::as_bytes(std::span(items))); }};
}

template <class Item>
std::vector<Item> read_pairs(const fs::path& path, const StoredTensors& stored, const char* name, DType dtype) {
    const auto found = stored.find(name);
    if (found == stored.end() || found->second.dtype != dtype || found->second.shape.rank() != 2 ||
        found->second.shape != stored.begin()->second.shape || found->second.shape.columns() != 2) {
        throw bad_input("{}: expected {} as two columns of {}; remove the file, and it is made again", path.string(),
                        name, name_of(dtype));
    }
    std::vector<Item> items(found->second.shape.rows());
    found->second.file->read_at(found->second.offset, std::as_writable_bytes(std::span(items)));
    return items;
}

} // namespace

void measure_reference(PreparedRun& run, LoadedModel& loaded, Index steps, Monitor& monitor, Communicator& group) {
    const Reference* reference = run.workload.objective->reference();
    if (reference == nullptr || !reference->is_measured_ahead) {
        return;
    }
    RowList& validation = run.sampler.validation();
    const Index together = run.workload.config.batch.rows * group.ranks();
    const Index parts = ceil_div(validation.size(), together);
    Feeder evaluating(loaded[1]);
    Feeder training(loaded[0]);
    const Stopwatch stopwatch;
    // Later epochs add little or nothing, and so have no part in the progress.
    const Index shown = parts + std::min(steps, run.sampler.steps_per_epoch());
    for (Index i = 0; i < parts + steps && group.sum_of(monitor.stop_requested() ? 1 : 0) == 0; ++i) {
        if (i < parts) {
            evaluating.rehearse(validation.take(i * together, together), group, true);
        } else {
            training.rehearse(run.sampler.rows_of(i - parts + 1), group, true);
        }
        monitor.progress(
            {"measure the reference", Progress::Unit::Steps, std::min(i + 1, shown), shown, stopwatch.seconds()});
    }
}

void save_reference(Objective& objective, const fs::path& run) {
    const Reference* reference = objective.reference();
    if (reference == nullptr || reference->log_probs.empty()) {
        return;
    }
    std::vector<std::uint64_t> hashes;
    std::vector<std::array<float, 2>> log_probs;
    for (const auto& [hash, values] : reference->log_probs) {
        hashes.push_back(hash);
        log_probs.push_back(values);
    }
    write_safetensors_file(run / reference_file, std::array{as_pairs(hashes_tensor, DType::I32, hashes),
                                                            as_pairs(log_probs_tensor, DType::F32, log_probs)});
}

void load_reference(Objective& objective, const fs::path& run) {
    const fs::path path = run / reference_file;
    Reference* reference = objective.reference();
    if (reference == nullptr || !path_exists(path)) {
        return;
    }
    const StoredTensors stored = open_safetensors(path);
    const auto hashes = read_pairs<std::uint64_t>(path, stored, hashes_tensor, DType::I32);
    const auto log_probs = read_pairs<std::array<float, 2>>(path, stored, log_probs_tensor, DType::F32);
    for (std::size_t i = 0; i < hashes.size(); ++i) {
        reference->log_probs[hashes[i]] = log_probs[i];
    }
}

} // namespace vernier
