#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/formats/files.h"
#include "engine/options/options.h"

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
Calibrated calibrate(const RunOptions& options, const CalibrationRequest& request, Monitor& monitor);

/// The file of --calibration, with a warning if it is of another device; or else what calibrate() last kept for this
/// one.
std::optional<Calibration> calibration_for(const RunOptions& options, const DeviceSpec& device, Monitor& monitor);

/// Where other jobs add their timings: the file of --calibration, or else the one that is kept for the device.
class CalibrationLog {
public:
    /// Throws an Error if --calibration is not of this device.
    CalibrationLog(const RunOptions& options, const DeviceSpec& device, Monitor& monitor);

    /// As one calibration run. Returns how many rows were added: none if the device has no calibration.
    [[nodiscard]] Index append(const std::vector<CalibrationRow>& rows, const std::string& method,
                               double seconds) const;

private:
    Monitor* monitor_;
    fs::path path_;
};

} // namespace vernier
