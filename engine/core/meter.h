#pragma once

#include "engine/core/monitor.h"

namespace vernier {

/// Reports the progress of one stage, whose size is known when it begins.
class Meter {
public:
    Meter(Monitor& monitor, std::string_view stage, Progress::Unit unit, Index total)
        : monitor_(&monitor), progress_{.stage = stage, .unit = unit, .total = total} {}

    void advance(Index amount) {
        progress_.done += amount;
        progress_.seconds = stopwatch_.seconds();
        monitor_->progress(progress_);
    }

private:
    Monitor* monitor_;
    Progress progress_;
    Stopwatch stopwatch_;
};

} // namespace vernier
