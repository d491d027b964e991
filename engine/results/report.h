#pragma once

#include "engine/formats/files.h"
#include "engine/formats/report/document.h"

namespace vernier {

/// What the HTML report of a calibration's file or a run's folder says.
report::Document report_document(const fs::path& subject);

/// Writes either as HTML, JSON or CSV, as the extension of `to` says. It replaces a report that nobody has
/// changed, and no other file.
void write_report(const fs::path& subject, const fs::path& to);
/// The same, for a page of HTML.
void write_report(const report::Document& document, const fs::path& to);

} // namespace vernier
