#pragma once

#include "engine/cost/calibration.h"

#include <map>
#include <optional>

namespace vernier {

/// The best that any row with an exact count reached.
struct Leg {
    double value = 0;  ///< FLOPs a second, bytes a second, or the seconds of a launch.
    Index row = 0;     ///< The row that binds it, in Calibration::rows.
    double spread = 0; ///< That row's.
};

struct ComputeRoof {
    std::optional<Leg> flops; ///< None if it is unconstrained.
    bool native = true;
    std::string unit; ///< The instructions that reach it, like "AMX", where a calibration names them.
};

struct MemoryLevel {
    std::string name;             ///< "cache 1", "cache 2" and so on, or "main memory".
    std::optional<Index> bytes;   ///< The largest working set that it holds, over all threads. None for main memory.
    std::optional<Leg> bandwidth; ///< None if it is unconstrained.
};

/// An envelope over a calibration's rows.
struct Roofline {
    std::map<DType, ComputeRoof> compute; ///< By Arithmetic::input. It always has fp32.
    std::vector<MemoryLevel> levels;      ///< The smallest first. The last is always main memory.
    std::optional<Leg> launch;
    /// The median of the rows' spreads.
    double spread = 0;
    /// Why the fit should not be trusted in full, in words for the user.
    std::vector<std::string> warnings;

    /// A second. None if no row constrains that type.
    [[nodiscard]] std::optional<double> peak_flops(DType input = DType::F32) const;
    /// What bounds a product of this type. One that is emulated, or has no rows, is multiplied as fp32.
    [[nodiscard]] std::optional<double> peak_for(DType input) const;
    /// Main memory's, in bytes a second.
    [[nodiscard]] std::optional<double> peak_bandwidth() const;
    /// The first that holds so many bytes.
    [[nodiscard]] const MemoryLevel& level_for(double working_set) const;
};

Roofline fit_roofline(const Calibration& calibration);

} // namespace vernier
