#include "views/graph_panel.h"

#include "engine/core/units.h"
#include "views/style.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QTreeView>

namespace vernier::views {

GraphPanel::GraphPanel(QWidget* parent)
    : QWidget(parent),
      model_(new ModuleModel(this)),
      phase_(new QComboBox),
      summary_(plain_label()),
      tree_(new QTreeView) {
    phase_->addItems({tr("Forward"), tr("Backward"), tr("Optimizer")}); // in the order of Phase
    phase_->setAccessibleName(tr("Phase"));
    connect(phase_, &QComboBox::currentIndexChanged, this, &GraphPanel::show_phase);

    tree_->setModel(model_);
    tree_->setAlternatingRowColors(true);
    tree_->setUniformRowHeights(true);
    tree_->setIconSize({9, 9});
    tree_->setAccessibleName(tr("Modules"));

    auto* header = new QHBoxLayout;
    header->addWidget(phase_);
    header->addWidget(summary_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(header);
    layout->addWidget(tree_);
    show_phase();
}

void GraphPanel::set_plan(PlanPtr plan) {
    plan_ = std::move(plan);
    show_phase();
}

void GraphPanel::show_phase() {
    ModuleRow tree = plan_ ? module_tree(*plan_, static_cast<Phase>(phase_->currentIndex())) : ModuleRow{};
    summary_->setText(plan_ ? tr("%1 in this phase. Sizes and work are predicted. Green marks a parameter, and blue an "
                                 "op as it runs, after fusion.")
                                  .arg(qt(format_flops(tree.flops)))
                            : tr("Open a model or a run, or start the demo, to see its graph."));
    model_->set_tree(std::move(tree));
    tree_->expandAll();
    for (int column = 0; column < ModuleModel::Detail; ++column) {
        tree_->resizeColumnToContents(column);
        tree_->setColumnWidth(column, tree_->columnWidth(column) + 12);
    }
}

} // namespace vernier::views
