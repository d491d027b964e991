#include "views/graph/graph_panel.h"

#include "engine/core/units.h"
#include "engine/formats/files.h"
#include "views/document/document.h"
#include "views/graph/graph_drawer.h"
#include "views/graph/module_model.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>
#include <QTreeView>

namespace vernier::views {

GraphPanel::GraphPanel(Document& document)
    : document_(&document),
      focus_(&document.focus),
      form_(new Choice),
      phase_(new Choice),
      colouring_(new Choice),
      fused_(new QCheckBox(tr("After fusion"))),
      pages_(new QStackedWidget),
      view_(new DrawingView),
      drawer_(new GraphDrawer(*view_, document.focus, *document.readings, this)),
      model_(new ModuleModel(this)),
      tree_(new QTreeView),
      heading_(named_label("graph_heading", "heading")),
      key_(plain_label({}, "note")) {
    make_table();
    pages_->addWidget(view_);
    pages_->addWidget(tree_);
    key_->setObjectName("graph_key");
    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addLayout(make_controls());
    layout->addWidget(pages_, 1);
    layout->addWidget(key_);

    connect(drawer_, &GraphDrawer::key_changed, this, [this](const QString& text) {
        key_->setText(text.isEmpty() ? text
                                     : text + ' ' + tr("Double-click to fold or unfold. Ctrl and the wheel zoom."));
    });
    connect(focus_, &Focus::changed, this, &GraphPanel::follow_plan);
    connect(focus_, &Focus::picked, this, &GraphPanel::follow_pick);
    document.readings.watch(this, &GraphPanel::refresh);
    document.unfused.watch(this, &GraphPanel::refresh);
}

QLayout* GraphPanel::make_controls() {
    auto* row = new QHBoxLayout;
    const auto add = [&](QComboBox* box, const char* name, const QString& label, const QStringList& items) {
        box->setObjectName(name);
        box->setAccessibleName(label);
        box->addItems(items);
        box->setMinimumWidth(8 * fontMetrics().averageCharWidth()); // So that the panel fits a narrow dock.
        connect(box, &QComboBox::currentIndexChanged, this, &GraphPanel::refresh);
        row->addWidget(box);
    };
    add(form_, "graph_form", tr("Show as"), {tr("Drawing"), tr("Table")});
    add(phase_, "graph_phase", tr("Phase"), {tr("Forward"), tr("Backward"), tr("Optimizer")});
    add(colouring_, "graph_colouring", tr("Colour"),
        {tr("Colour by kind"), tr("Colour by type"), tr("Colour by bytes"), tr("Colour by time"),
         tr("Colour by health")});
    fused_->setObjectName("graph_fused");
    fused_->setChecked(true);
    fused_->setToolTip(tr("Off shows the ops as the model has them, before any are joined into one kernel"));
    connect(fused_, &QCheckBox::toggled, this, &GraphPanel::refresh);
    row->addWidget(fused_);
    row->addStretch();
    row->addWidget(make_menu_button());
    return row;
}

QWidget* GraphPanel::make_menu_button() {
    auto* button = new QPushButton(tr("More"));
    auto* menu = new QMenu(button);
    QAction* stacks = menu->addAction(tr("Stack like layers"));
    stacks->setObjectName("stack_layers");
    stacks->setCheckable(true);
    stacks->setChecked(true);
    connect(stacks, &QAction::toggled, drawer_, &GraphDrawer::set_stacking);
    menu->addAction(tr("Unfold all"), this, [this] { drawer_->set_all_open(true); })->setObjectName("unfold_all");
    menu->addAction(tr("Fold all"), this, [this] { drawer_->set_all_open(false); })->setObjectName("fold_all");
    menu->addSeparator();
    menu->addAction(tr("Zoom in"), this, [this] { view_->zoom(1.25, view_->rect().center()); });
    menu->addAction(tr("Zoom out"), this, [this] { view_->zoom(0.8, view_->rect().center()); });
    menu->addAction(tr("Show all"), view_, &DrawingView::show_all);
    menu->addSeparator();
    menu->addAction(tr("Export as SVG…"), this, [this] {
        export_with(this, tr("Export the drawing"), {"SVG (*.svg)"},
                    [this](const std::string& path) { write_file(path, view_->drawing().svg().toStdString()); });
    });
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { menu->setEnabled(shown_plan() != nullptr); });
    connect(form_, &QComboBox::currentIndexChanged, button, [button](int form) { button->setEnabled(form == 0); });
    button->setMenu(menu);
    return button;
}

void GraphPanel::make_table() {
    tree_->setObjectName("modules");
    tree_->setModel(model_);
    tree_->setAlternatingRowColors(true);
    tree_->setUniformRowHeights(true);
    tree_->setIconSize({9, 9});
    tree_->setAccessibleName(tr("Modules"));
    when_chosen(*tree_, [this](const QModelIndex& index) {
        const ModuleRow& row = model_->row_at(index);
        if (row.kind == ModuleRow::Kind::Module) {
            focus_->pick_module(row.path);
        } else {
            focus_->pick_tensor(row.path);
        }
    });
}

Phase GraphPanel::phase() const {
    return static_cast<Phase>(phase_->currentIndex());
}

PlanPtr GraphPanel::shown_plan() const {
    return fused_->isChecked() ? plan_ : *document_->unfused;
}

bool GraphPanel::is_busy() const {
    return drawer_->is_busy();
}

void GraphPanel::follow_plan() {
    if (plan_ != focus_->plan()) {
        plan_ = focus_->plan();
        awaits_unfused_ = false;
        document_->unfused.set({});
    }
}

void GraphPanel::showEvent(QShowEvent* /*event*/) {
    if (is_stale_) {
        refresh();
    }
    if (has_new_pick_) {
        follow_pick();
    }
}

void GraphPanel::refresh() {
    is_stale_ = !isVisible();
    if (is_stale_) {
        return;
    }
    if (plan_ && !shown_plan() && !std::exchange(awaits_unfused_, true)) {
        Q_EMIT document_->requests.plan_unfused();
    }
    const PlanReport& report = document_->outlook->report;
    show_text(*heading_, !report.plan ? QString()
                                      : tr("%1 parameters, of which %2 are trained")
                                            .arg(Words::parameters(report.parameters),
                                                 report.trained_parameters == report.parameters
                                                     ? tr("all")
                                                     : Words::parameters(report.trained_parameters)));
    const QString waiting = plan_ ? tr("Planning…") : tr("Open a model or a run, or start the demo, to see its graph.");
    pages_->setCurrentIndex(form_->currentIndex());
    colouring_->setEnabled(pages_->currentWidget() == view_);
    if (pages_->currentWidget() == view_) {
        drawer_->show(shown_plan(), phase(), static_cast<BoxLooks::Colouring>(colouring_->currentIndex()), waiting);
        return;
    }
    ModuleRow tree = shown_plan() ? module_tree(*shown_plan(), phase()) : ModuleRow{};
    key_->setText(shown_plan()
                      ? tr("≈ %1 in this phase. Sizes and work are predicted. Green marks a parameter, and blue an op.")
                            .arg(qt(format_flops(tree.flops)))
                      : waiting);
    model_->set_tree(std::move(tree));
    tree_->expandAll();
    for (int column = 0; column < ModuleModel::Detail; ++column) {
        tree_->resizeColumnToContents(column);
        tree_->setColumnWidth(column, tree_->columnWidth(column) + 12);
    }
    tree_->setCurrentIndex(model_->find(focus_->pick()));
}

void GraphPanel::follow_pick() {
    has_new_pick_ = !isVisible();
    if (has_new_pick_) {
        return;
    }
    // What was clicked here is in this phase already, even if another phase is the first to use it.
    if (const Node* node = focus_->node(); node != nullptr && !view_->hasFocus() && !tree_->hasFocus()) {
        phase_->setCurrentIndex(static_cast<int>(node->origin.phase));
    }
    if (pages_->currentWidget() == view_) {
        drawer_->reveal_pick();
    } else if (!tree_->hasFocus()) {
        tree_->setCurrentIndex(model_->find(focus_->pick()));
    }
}

} // namespace vernier::views
