#pragma once

#include "engine/runtime/plan.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QStackedWidget;
class QTreeView;

namespace vernier::views {

class Document;
class DrawingView;
class Focus;
class GraphDrawer;
class ModuleModel;

/// One phase of a plan, as a layered drawing or as a table of its modules, parameters and ops.
class GraphPanel : public QWidget {
    Q_OBJECT

public:
    /// It shows the plan of the document's focus.
    explicit GraphPanel(Document& document);

    [[nodiscard]] bool is_busy() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QLayout* make_controls();
    [[nodiscard]] QWidget* make_menu_button();
    void make_table();
    void refresh();
    void follow_plan();
    void follow_pick();
    [[nodiscard]] PlanPtr shown_plan() const;
    [[nodiscard]] Phase phase() const;

    Document* document_;
    Focus* focus_;
    PlanPtr plan_;
    QComboBox* form_;
    QComboBox* phase_;
    QComboBox* colouring_;
    QCheckBox* fused_;
    QStackedWidget* pages_;
    DrawingView* view_;
    GraphDrawer* drawer_;
    ModuleModel* model_;
    QTreeView* tree_;
    QLabel* heading_;
    QLabel* key_;
    // A panel that is out of sight does no work until it is shown.
    bool is_stale_ = false;
    bool has_new_pick_ = false;
    bool awaits_unfused_ = false;
};

} // namespace vernier::views
