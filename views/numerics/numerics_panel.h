#pragma once

#include "engine/results/numerics_record.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QSortFilterProxyModel;
class QTableView;

namespace vernier::views {

class Document;
class Focus;
class HistogramPlot;
class NumericsModel;
class ScalePlot;

/// Why is it NaN: a run's loss scale, what its tensors held, and its diagnosis.
class NumericsPanel : public QWidget {
    Q_OBJECT

public:
    explicit NumericsPanel(Document& document);

private:
    [[nodiscard]] QWidget* make_diagnosis();
    [[nodiscard]] QWidget* make_table();
    [[nodiscard]] QWidget* make_histogram();
    void list_records();
    void show_record();
    void show_conclusion();
    [[nodiscard]] const NumericsRecord* record() const;
    [[nodiscard]] static QString describe_losses(const NumericsRecord& record);
    void show_histogram();
    void select(const QString& tensor);
    void select_pick();
    void update_fix_button();

    Document* document_;
    Focus* focus_;
    ScalePlot* scale_;
    QLabel* heading_;
    QLabel* diagnosis_;
    QPushButton* apply_fix_ = nullptr;
    QComboBox* steps_;
    QComboBox* limits_;
    NumericsModel* model_;
    QSortFilterProxyModel* sorted_;
    QTableView* table_;
    QLabel* selected_;
    HistogramPlot* histogram_;
};

} // namespace vernier::views
