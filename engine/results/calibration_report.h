#pragma once

#include "engine/cost/roofline.h"
#include "engine/formats/report/document.h"

namespace vernier {

/// A row for each leg: its value, whether that is measured or emulated, its spread, and the row that binds it.
report::Table fit_table(const Calibration& calibration, const Roofline& fit);

report::Document calibration_document(const Calibration& calibration);
/// A line for each row.
std::string calibration_csv(const Calibration& calibration);

} // namespace vernier
