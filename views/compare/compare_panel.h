#pragma once

#include "engine/results/run_summary.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QTableWidget;

namespace vernier::views {

class ComparePlot;

/// Runs side by side: their curves, what they measured, and the options in which they differ.
class ComparePanel : public QWidget {
    Q_OBJECT

public:
    explicit ComparePanel(QWidget* parent = nullptr);

    /// It takes the place of an earlier reading of its folder.
    void show_run(const RunSummary& run);
    void set_abilities(bool can_sweep, bool can_open);

Q_SIGNALS:
    /// To be read, for the first time or again.
    void runs_wanted(const std::vector<std::string>& folders);
    void open_requested(const QString& folder);
    void sweep_requested();

private:
    [[nodiscard]] QLayout* make_controls();
    void remove_selected();
    void read_again();
    void refresh();
    void update_buttons();
    void fill_table();
    [[nodiscard]] static QStringList cells_of(const RunSummary& run);

    std::vector<RunSummary> runs_;
    QComboBox* quantity_;
    bool can_open_ = true;
    QPushButton* open_ = nullptr;
    QPushButton* remove_ = nullptr;
    QPushButton* sweep_ = nullptr;
    QLabel* hint_;
    ComparePlot* plot_;
    QTableWidget* table_;
};

} // namespace vernier::views
