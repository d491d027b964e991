#pragma once

// What a calibration times.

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

} // namespace vernier
