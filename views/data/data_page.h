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
class Document;
class FindingsPage;
class Notice;

/// Shows what a model would learn from a file, and what is wrong with the file.
class DataPage : public QWidget {
    Q_OBJECT

public:
    explicit DataPage(Document& document);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] static QString summary_of(const DataPreview& preview);
    [[nodiscard]] static QStringList findings_of(const DataPreview& preview);
    QLayout* make_file_row();
    QWidget* make_drop_zone();
    QWidget* make_row_side();
    void show_data();
    void show_preview(const DataPreview& preview);
    void show_row(const QModelIndex& row);

    Document* document_;
    QLabel* heading_;
    QLabel* status_;
    QLabel* findings_;
    QWidget* drop_zone_ = nullptr;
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
};

} // namespace vernier::views
