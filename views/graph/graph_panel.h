#pragma once

#include "engine/runtime/plan.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QStackedWidget;
class QTreeView;

namespace vernier::views {

class DrawingView;
class Focus;
class GraphDrawer;
class ModuleModel;
class Readings;

/// One phase of a plan, as a layered drawing or as a table of its modules, parameters and ops.
class GraphPanel : public QWidget {
    Q_OBJECT

public:
    /// It shows the focus's plan. Both outlive it.
    GraphPanel(Focus& focus, const Readings& readings, QWidget* parent = nullptr);

    /// The answer to unfused_plan_wanted().
    void set_unfused_plan(PlanPtr plan);
    /// For when the readings have changed.
    void refresh();
    [[nodiscard]] bool is_busy() const;

Q_SIGNALS:
    /// For the focus's plan, as it would be before fusion.
    void unfused_plan_wanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QLayout* make_controls();
    [[nodiscard]] QWidget* make_menu_button();
    void make_table();
    void follow_plan();
    void follow_pick();
    [[nodiscard]] PlanPtr shown_plan() const;
    [[nodiscard]] Phase phase() const;

    Focus* focus_;
    PlanPtr plan_;
    PlanPtr unfused_;
    QComboBox* form_;
    QComboBox* phase_;
    QComboBox* colouring_;
    QCheckBox* fused_;
    QStackedWidget* pages_;
    DrawingView* view_;
    GraphDrawer* drawer_;
    ModuleModel* model_;
    QTreeView* tree_;
    QLabel* key_;
    // A panel that is out of sight does no work until it is shown.
    bool is_stale_ = false;
    bool has_new_pick_ = false;
    bool awaits_unfused_ = false;
};

} // namespace vernier::views
