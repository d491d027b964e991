#pragma once

// A report as one page, to print or to paste.

#include "engine/formats/files.h"
#include "engine/formats/report/document.h"

class QAbstractItemModel;
class QCustomPlot;

namespace vernier::views {

/// Whether the file is to be a PDF or a PNG.
bool is_for_sheet(const fs::path& path);
/// Long tables are cut short, and say so. Atomic. Throws an Error that names the file.
void save_sheet(const report::Document& document, const fs::path& path);

// What is on the screen, as a part of a report.
report::Table as_block(const QAbstractItemModel& model);
/// Both of the plot's axes must be logarithmic.
report::Plot as_block(const QCustomPlot& plot);

} // namespace vernier::views
