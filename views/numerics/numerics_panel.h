#pragma once

#include "engine/results/events.h"
#include "engine/results/numerics_record.h"
#include "views/policy_document.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QSortFilterProxyModel;
class QTableView;

namespace vernier::views {

class Focus;
class HistogramPlot;
class NumericsModel;
class ScalePlot;

/// Why is it NaN: a run's loss scale, what its tensors held, and its diagnosis.
class NumericsPanel : public QWidget {
    Q_OBJECT

public:
    NumericsPanel(PolicyDocument& document, Focus& focus, QWidget* parent = nullptr);

    void clear_run();
    void add_events(std::span<const RunEvent> events);
    /// It is shown, unless the user is looking at an earlier step.
    void add_record(const NumericsRecord& record);
    /// The policy cannot change while a job is using it.
    void set_busy(bool busy);

Q_SIGNALS:
    /// Null for none.
    void stats_shown(const vernier::NumericsRecord* record);

private:
    [[nodiscard]] QWidget* make_diagnosis();
    [[nodiscard]] QWidget* make_table();
    [[nodiscard]] QWidget* make_histogram();
    void show_record();
    void show_histogram();
    void select(const QString& tensor);
    void select_pick();
    void update_fix_button();

    PolicyDocument* document_;
    Focus* focus_;
    ScalePlot* scale_;
    QLabel* diagnosis_;
    QPushButton* apply_fix_ = nullptr;
    QComboBox* steps_;
    QComboBox* limits_;
    NumericsModel* model_;
    QSortFilterProxyModel* sorted_;
    QTableView* table_;
    QLabel* selected_;
    HistogramPlot* histogram_;

    std::vector<NumericsRecord> records_;
    std::optional<Policy> fix_;
    bool busy_ = false;
};

} // namespace vernier::views
