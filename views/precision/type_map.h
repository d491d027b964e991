#pragma once

#include "views/document/focus.h"
#include "views/document/policy_document.h"
#include "views/precision/type_map_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QTableView;

namespace vernier::views {

/// The map of layers by tensors, with what changes the type of those that are selected.
class TypeMap : public QWidget {
    Q_OBJECT

public:
    TypeMap(PolicyDocument& document, Focus& focus, QWidget* parent = nullptr);

    void set_plan(PlanPtr plan);

private:
    [[nodiscard]] Aspect aspect() const;
    /// Leaves out what no policy can change.
    [[nodiscard]] std::vector<Site> selected_sites() const;
    void refresh();
    void show_selection();
    void select_pick();
    /// Pins the selected tensors, or adds rules for the selected products. With no type, it takes those back.
    void assign(std::optional<DType> dtype);

    PolicyDocument* document_;
    Focus* focus_;
    PlanPtr plan_;
    TypeMapModel* model_;
    QComboBox* aspects_;
    QTableView* table_;
    QLabel* detail_;
    std::map<DType, QPushButton*> type_buttons_;
    QPushButton* blocks_ = nullptr;
    QPushButton* unpin_ = nullptr;
    QPushButton* unpin_all_ = nullptr;
};

} // namespace vernier::views
