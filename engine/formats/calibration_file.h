#pragma once

#include "engine/cost/calibration.h"
#include "engine/formats/json.h"

namespace vernier {

/// Whether the file says that it is a calibration, of any version. It throws nothing.
bool is_calibration(const fs::path& path);

/// Throws an Error that names the file, the place and the cause.
Calibration load_calibration(const fs::path& path);
/// Atomic.
void save_calibration(const fs::path& path, const Calibration& calibration);

/// What the file holds: the measurements, and their fit for other programs to read. Loading fits them again.
Json calibration_json(const Calibration& calibration);

} // namespace vernier
