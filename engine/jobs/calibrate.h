#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/io/files.h"
#include "engine/jobs/options.h"

namespace vernier {

struct CalibrationRequest {
    bool quick = false; ///< Fewer sizes and timings.
};

struct Calibrated {
    Calibration calibration;
    fs::path path; ///< --out, or else where it is kept for calibration_for().
};

/// Times the device that the options name. The rows are appended to --out, if there is one, and the result is kept for
/// calibration_for(). A stop writes nothing. It warns through the monitor of whatever the fit warns of.
Calibrated calibrate(const JobOptions& options, const CalibrationRequest& request, Monitor& monitor);

/// The file of --calibration, with a warning if it is of another device; or else what calibrate() last kept for this
/// one.
std::optional<Calibration> calibration_for(const JobOptions& options, const DeviceSpec& device, Monitor& monitor);

} // namespace vernier
