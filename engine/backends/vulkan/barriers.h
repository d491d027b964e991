#pragma once

#include "engine/runtime/target.h"

namespace vernier::vulkan {

/// Says where a plan's tasks need barriers, when they run in order on one queue.
class Barriers {
public:
    /// Whether the next task may run beside those since the last barrier. One that has no dispatch cannot put a barrier
    /// before it, so it leaves that to the next.
    bool add(const Task& task, bool has_no_dispatch) {
        const auto first_open = count_++ - std::ssize(open_streams_);
        is_owed_ = is_owed_ || std::ranges::count(open_streams_, task.stream) > 0 ||
                   std::ranges::any_of(task.waits, [&](Index earlier) { return earlier >= first_open; });
        const bool overlaps = !is_owed_;
        if (is_owed_ && !has_no_dispatch) {
            open_streams_.clear();
            is_owed_ = false;
        }
        open_streams_.push_back(task.stream);
        return overlaps;
    }

private:
    Index count_ = 0;
    std::vector<Index> open_streams_; ///< Of each task since the last barrier.
    bool is_owed_ = true;
};

} // namespace vernier::vulkan
