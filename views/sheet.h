#pragma once

#include "engine/io/files.h"

#include <QStringList>

class QAbstractItemModel;
class QCustomPlot;

namespace vernier::views {

/// One page to print or to paste, of things that are on the screen.
struct Sheet {
    QString title;
    QStringList paragraphs; ///< Plain text.
    std::vector<QCustomPlot*> plots;
    const QAbstractItemModel* table = nullptr; ///< Its first rows.
};

/// Whether the file is to be a PDF or a PNG.
bool is_for_sheet(const fs::path& path);
/// Atomic. Throws an Error that names the file.
void save_sheet(const Sheet& sheet, const fs::path& path);

} // namespace vernier::views
