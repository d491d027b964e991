#include "engine/jobs/feeder.h"

#include "engine/models/decoder.h"

#include <algorithm>

namespace vernier {

Feeder::Feeder(Executable& executable)
    : executable_(&executable),
      ids_port_(executable.find(port::ids)),
      positions_port_(executable.find(port::positions)),
      targets_port_(executable.plan().graph.find(port::targets)),
      batch_(executable.plan().graph[ids_port_].type.shape[0]),
      tokens_(executable.plan().graph[ids_port_].type.shape[1]),
      ids_(batch_ * tokens_),
      positions_(ids_.size()),
      targets_(ids_.size()) {
    for (Index i = 0; i < std::ssize(positions_); ++i) {
        positions_[i] = static_cast<std::int32_t>(i % tokens_);
    }
}

std::span<const Row> Feeder::feed(std::span<const Row> rows) {
    // Padding comes after the tokens and has no target, so under a causal mask its id does not matter.
    std::ranges::fill(ids_, 0);
    std::ranges::fill(targets_, no_label);
    const Index count = std::min(batch_, std::ssize(rows));
    for (Index i = 0; i < count; ++i) {
        ensure(std::ssize(rows[i].ids) <= tokens_, "a row fits the plan");
        std::ranges::copy(rows[i].ids, ids_.begin() + i * tokens_);
        if (!rows[i].labels.empty()) {
            std::ranges::copy(rows[i].labels.subspan(1), targets_.begin() + i * tokens_);
        }
    }
    executable_->write(ids_port_, std::as_bytes(std::span(ids_)));
    executable_->write(positions_port_, std::as_bytes(std::span(positions_)));
    if (targets_port_) {
        executable_->write(*targets_port_, std::as_bytes(std::span(targets_)));
    }
    return rows.subspan(count);
}

} // namespace vernier
