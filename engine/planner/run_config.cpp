#include "engine/planner/run_config.h"

namespace vernier {

Index DeviceConfig::memory() const {
    const Index available =
        backend->available_memory(options) / (backend->gives_each_rank_its_own ? 1 : ranks_on_machine);
    return std::min(available, budget.value_or(available));
}

void DeviceConfig::require_present() const {
    if (options.gpu) {
        throw bad_input("--target plans for a GPU that is not here, so nothing can run; leave it out");
    }
}

std::unique_ptr<Device> DeviceConfig::open(const Monitor& monitor) const {
    require_present();
    std::unique_ptr<Device> device = backend->open(options);
    device->heed(monitor);
    return device;
}

Index BatchConfig::smaller_size(Index size) const {
    const Index less = std::max(size * 3 / 4, least_size());
    return ragged ? less : ceil_div(rows, ceil_div(rows, less)); // As even as they can be.
}

BatchShape BatchConfig::shape(Index size) const {
    return ragged ? BatchShape{rows, row_tokens, size} : BatchShape{size, row_tokens};
}

bool BatchConfig::accumulates(Index size) const {
    return rank_rows > rows || size < (ragged ? ragged->largest_batch : rows);
}

Load BatchConfig::load(Index size, Index taken) const {
    if (!ragged) {
        return {static_cast<double>(ceil_div(taken, size))};
    }
    // A batch that is cut leaves its last micro-batch half full, on average.
    const double filled = static_cast<double>(rows) * ragged->mean_tokens / static_cast<double>(size);
    const double count =
        static_cast<double>(ceil_div(taken, rows)) * (size >= ragged->usual_batch ? 1 : std::max(filled + 0.5, 1.0));
    const auto mean = [&](double of_row) {
        return std::clamp<Index>(std::llround(static_cast<double>(taken) * of_row / count), 1, size);
    };
    return {count, Counts{mean(ragged->mean_tokens), mean(ragged->mean_targets)}, ragged->record_tokens};
}

} // namespace vernier
