#pragma once

// What a calibration times.

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/runtime/device.h"

namespace vernier {

/// A row whose times are still to be taken.
struct CalibrationTrial {
    CalibrationRow row;
    /// Whether one launch makes all the passes of a timing. If not, `prepare` is for one, and is launched many times.
    bool loops = false;
    std::function<std::unique_ptr<Kernel>(Index passes)> prepare;
    BufferView operands; ///< If not empty, to be filled before each timing, since other trials write there.
};

/// A byte that makes an ordinary number in every format. Zeros and subnormals may be faster or slower.
constexpr std::byte ordinary_byte{0x3C};

struct SweepSizes {
    Index largest = 0;
    Index per_doubling = 1;
};

/// Each kernel's trials come in order of size. They share `memory`, and those that do not fit in it are left out.
std::vector<CalibrationTrial> calibration_trials(Device& device, BufferView memory, SweepSizes sizes);

/// How thoroughly to calibrate.
struct CalibrationEffort {
    Index rounds = 7;
    double most_seconds = 22;      ///< After the third, no round starts that is predicted to end later.
    double timing_seconds = 0.003; ///< What a timing is lengthened to. Those of arithmetic take five times that.
    Index sizes_per_doubling = 4;
    Index cache_multiple = 16; ///< Where the sweep ends.

    static CalibrationEffort quick() { return {3, 5, 0.0015, 2, 8}; }
};

/// One calibration run, which takes at most half of `available_memory`. It leaves the date and the release to the
/// caller.
Calibration time_device(Device& device, Index available_memory, const CalibrationEffort& effort, Monitor& monitor);

} // namespace vernier
