#pragma once

#include "views/module_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QTreeView;

namespace vernier::views {

/// A plan's modules, parameters and ops as a tree, with their shapes, dtypes and costs.
class GraphPanel : public QWidget {
    Q_OBJECT

public:
    explicit GraphPanel(QWidget* parent = nullptr);

    /// Null clears it.
    void set_plan(PlanPtr plan);

private:
    void show_phase();

    PlanPtr plan_;
    ModuleModel* model_;
    QComboBox* phase_;
    QLabel* summary_;
    QTreeView* tree_;
};

} // namespace vernier::views
