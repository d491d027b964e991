#pragma once

#include "engine/results/data_preview.h"

#include <QWidget>

class QLabel;
class QTableView;

namespace vernier::views {

class BadRowTable;
class DataColumns;
class DataLengths;
class DataRowTable;
class DataTokens;
class FindingsPage;
class Notice;

/// Shows what a model would learn from a file, and what is wrong with the file.
class DataPanel : public QWidget {
    Q_OBJECT

public:
    explicit DataPanel(QWidget* parent = nullptr);

    void show_preview(const DataPreview& preview);
    /// Stands in place of the summary until the next preview.
    void set_status(const QString& text);
    void clear();

Q_SIGNALS:
    /// The user has chosen this value for --columns. Empty means by name.
    void columns_changed(const QString& columns);
    /// The file may have been mended.
    void reload_requested();

private:
    [[nodiscard]] static QString summary_of(const DataPreview& preview);
    QWidget* make_row_side();

    QLabel* status_;
    Notice* problem_;
    DataColumns* columns_;
    DataLengths* lengths_;
    BadRowTable* bad_rows_;
    QLabel* bad_rows_title_;
    QWidget* bad_rows_box_ = nullptr;
    DataRowTable* rows_;
    QLabel* rows_title_;
    QTableView* row_view_ = nullptr;
    DataTokens* tokens_;
    QWidget* text_side_ = nullptr;
    FindingsPage* arrays_; ///< For a network, in place of the text side.
    std::vector<ShownRow> shown_;
};

} // namespace vernier::views
