#pragma once

#include "engine/io/files.h"

namespace vernier {

/// Writes a calibration's file or a run's folder as HTML, JSON or CSV, as the extension of `to` says.
void write_report(const fs::path& subject, const fs::path& to);

} // namespace vernier
