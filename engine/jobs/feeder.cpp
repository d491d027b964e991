#include "engine/jobs/feeder.h"

#include "engine/core/error.h"
#include "engine/models/decoder.h"

#include <algorithm>
#include <numeric>

namespace vernier {

Feeder::Feeder(Executable& executable)
    : executable_(&executable),
      ports_{executable.find(port::ids), executable.find(port::positions), executable.plan().graph.find(port::targets)},
      batch_(executable.plan().graph[executable.find(port::ids)].type.shape[0]),
      tokens_(executable.plan().graph[executable.find(port::ids)].type.shape[1]),
      current_(ports_.size() * batch_ * tokens_) {
    if (executable.plan().device.card) {
        upcoming_ = current_;
        prefetcher_.emplace(executable.device(), std::span(upcoming_).size_bytes());
    }
}

std::span<const std::byte> Feeder::pad(std::span<const Row> rows, std::vector<std::int32_t>& inputs) const {
    for (Index i = 0; i < batch_; ++i) {
        const auto row_of = [&](Index port) {
            return std::span(inputs).subspan((port * batch_ + i) * tokens_, tokens_);
        };
        const std::span ids = row_of(0);
        const std::span positions = row_of(1);
        const std::span targets = row_of(2);
        // Padding comes after the tokens and has no target, so under a causal mask its id does not matter.
        std::ranges::fill(ids, 0);
        std::iota(positions.begin(), positions.end(), 0);
        std::ranges::fill(targets, no_label);
        const Row row = i < std::ssize(rows) ? rows[i] : Row{};
        ensure(std::ssize(row.ids) <= tokens_, "a row fits the plan");
        std::ranges::copy(row.ids, ids.begin());
        std::ranges::copy(row.positions, positions.begin());
        if (!row.labels.empty()) {
            std::ranges::copy(row.labels.subspan(1), targets.begin());
        }
    }
    return std::as_bytes(std::span(inputs));
}

std::span<const Row> Feeder::feed(std::span<const Row> rows) {
    const std::span<const std::byte> inputs = pad(rows, current_);
    const std::optional<BufferView> on_device = prefetcher_ ? prefetcher_->take(inputs) : std::nullopt;
    const Index bytes = std::ssize(inputs) / std::ssize(ports_);
    for (Index i = 0; i < std::ssize(ports_); ++i) {
        if (const std::optional<ValueId> port = ports_.at(i); port && on_device) {
            executable_->stream().copy(on_device->part(i * bytes, bytes), executable_->view(*port));
        } else if (port) {
            executable_->write(*port, inputs.subspan(i * bytes, bytes));
        }
    }
    return rows.subspan(std::min(batch_, std::ssize(rows)));
}

void Feeder::prefetch(std::span<const Row> rows) {
    if (prefetcher_ && !rows.empty()) {
        prefetcher_->send(pad(rows, upcoming_));
    }
}

} // namespace vernier
