#pragma once

#include "engine/results/run_summary.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QTableWidget;

namespace vernier::views {

class ComparePlot;
class Document;

/// Runs side by side: their curves, what they measured, and the options in which they differ.
class ComparePanel : public QWidget {
    Q_OBJECT

public:
    explicit ComparePanel(Document& document);

private:
    [[nodiscard]] QLayout* make_controls();
    void remove_selected();
    void read_again();
    void refresh();
    void update_buttons();
    void fill_table();
    [[nodiscard]] static QStringList cells_of(const RunSummary& run);

    Document* document_;
    QComboBox* quantity_;
    QPushButton* open_ = nullptr;
    QPushButton* remove_ = nullptr;
    QPushButton* sweep_ = nullptr;
    QLabel* hint_;
    ComparePlot* plot_;
    QTableWidget* table_;
};

} // namespace vernier::views
