#pragma once

#include <vector>

namespace vernier {

struct SweepPoint {
    double working_set = 0;
    double bandwidth = 0;
};

/// Where bandwidth starts to fall, because a cache is full.
struct Knee {
    double bytes = 0;    ///< One of the working sets.
    double cleared = 0;  ///< From here on, that cache adds little to the bandwidth.
    double slowdown = 1; ///< From the level before it to the one after.
};

/// In order of size. The points may come in any order, and many may share a working set. All are above zero.
std::vector<Knee> find_knees(const std::vector<SweepPoint>& sweep);

} // namespace vernier
