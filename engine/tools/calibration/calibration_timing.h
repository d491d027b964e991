#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/runtime/device.h"

namespace vernier {

/// How thoroughly to calibrate.
struct CalibrationEffort {
    Index rounds = 7;
    double most_seconds = 22;      ///< No round starts that is predicted to end after this.
    double timing_seconds = 0.003; ///< What a timing is lengthened to. Those of arithmetic take five times that.
    Index sizes_per_doubling = 4;
    Index cache_multiple = 16; ///< Where the sweep ends.

    static CalibrationEffort quick() { return {3, 5, 0.0015, 2, 8}; }
};

/// One sitting, which takes at most half of `available_memory`. It leaves the date and the release to the caller.
Calibration time_device(Device& device, Index available_memory, const CalibrationEffort& effort, Monitor& monitor);

} // namespace vernier
