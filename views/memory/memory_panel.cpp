#include "views/memory/memory_panel.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/memory/arenas_plot.h"
#include "views/memory/budget_bar.h"
#include "views/memory/peak_table.h"
#include "views/memory/sizing_bar.h"
#include "views/memory/slot_kind.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

#include <fmt/core.h>

namespace vernier::views {

MemoryPanel::MemoryPanel(Focus& focus, QWidget* parent)
    : QWidget(parent),
      focus_(&focus),
      sizing_(new SizingBar),
      summary_(plain_label()),
      budget_(new BudgetBar),
      live_(new PeakTable),
      plot_(new ArenasPlot),
      cursor_(new QSlider(Qt::Horizontal)),
      at_cursor_(plain_label()) {
    summary_->setObjectName("memory summary");
    QSplitter* splitter = split(Qt::Horizontal, plot_, live_, {3000, 1200});
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(sizing_);
    layout->addWidget(summary_);
    layout->addWidget(budget_);
    layout->addWidget(splitter, 1);
    layout->addLayout(make_cursor_row());
    layout->addLayout(make_legend());

    connect(plot_, &Plot::clicked, this, &MemoryPanel::click);
    when_chosen(*live_, [this](const QModelIndex& index) { pick(*live_->live().at(index.row())); });
    connect(focus_, &Focus::changed, this, &MemoryPanel::mark_pick);
    set_report({});
}

QLayout* MemoryPanel::make_cursor_row() {
    cursor_->setObjectName("cursor");
    cursor_->setAccessibleName(tr("The time cursor"));
    cursor_->setToolTip(tr("The step whose live tensors are listed. A click in an arena moves it too."));
    at_cursor_->setObjectName("at_cursor");
    at_cursor_->setWordWrap(false);
    at_cursor_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred); // Or the slider would jump as it moves.
    connect(cursor_, &QSlider::valueChanged, this, &MemoryPanel::show_cursor);
    auto* row = new QHBoxLayout;
    add_button(*row, "to_peak", tr("To the &peak"), [this] { move_cursor_to_peak(); });
    row->addWidget(cursor_, 1);
    row->addWidget(at_cursor_, 2);
    return row;
}

QLayout* MemoryPanel::make_legend() {
    const QStringList names{tr("parameter"),       tr("gradient"),  tr("optimizer state"), tr("forward tensor"),
                            tr("backward tensor"), tr("workspace"), tr("recomputed")}; // in the order of SlotKind
    auto* legend = new QHBoxLayout;
    for (int kind = 0; kind < names.size(); ++kind) {
        auto* sample = new QLabel;
        sample->setPixmap(swatch(color_of(static_cast<SlotKind>(kind))));
        legend->addWidget(sample);
        legend->addWidget(new QLabel(names[kind]));
        legend->addSpacing(8);
    }
    legend->addStretch();
    return legend;
}

void MemoryPanel::set_report(const PlanReport& report) {
    report_ = report;
    budget_->show_report(report, std::nullopt);
    plot_->set_plan(report.plan);
    summary_->setText(report.plan ? summarise(report)
                                  : tr("Open a model or a run, or start the demo, to see its memory."));
    const QSignalBlocker once(cursor_);
    cursor_->setRange(0, report.plan ? static_cast<int>(report.plan->steps.size()) - 1 : 0);
    move_cursor_to_peak();
    show_cursor();
}

void MemoryPanel::set_measured(Index bytes) {
    if (report_.plan && !report_.plan->device.gpu) {
        budget_->show_report(report_, bytes);
        summary_->setText(summarise(report_) + ' ' +
                          tr("Measured: %1 for the process that ran it.").arg(qt(format_bytes(bytes))));
    }
}

QString MemoryPanel::summarise(const PlanReport& report) {
    const QString arenas = qt(format_bytes(report.plan->total_bytes()));
    const QString needed = qt(format_bytes(report.needed_bytes()));
    const std::optional<Gpu>& gpu = report.plan->device.gpu;
    const QString sizes =
        gpu ? tr("Predicted: %1 in the arenas, and %2 in all on the %3.").arg(arenas, needed, qt(gpu->name))
            : tr("Predicted: %1 in the arenas, and %2 for a process that runs them.").arg(arenas, needed);
    const QString verdict = report.fits() ? tr("That fits in %1.") : tr("That does not fit in %1.");
    QStringList sentences{sizes, verdict.arg(qt(format_bytes(report.budget_bytes)))};
    if (report.smallest_bytes) {
        sentences << tr("With every saving, it would need %1.").arg(qt(format_bytes(*report.smallest_bytes)));
    }
    return (sentences + Words::savings(report)).join(' ');
}

void MemoryPanel::click(QPointF pixel) {
    if (const std::optional<Index> step = plot_->step_at(pixel)) {
        cursor_->setValue(static_cast<int>(std::clamp<Index>(*step, 0, cursor_->maximum())));
    }
    if (const Slot* slot = plot_->slot_at(pixel)) {
        pick(*slot);
    }
}

/// A workspace stands for the result of the step that has it.
void MemoryPanel::pick(const Slot& slot) {
    const Plan& plan = *report_.plan;
    const auto step = std::ranges::find(plan.steps, &slot - plan.slots.data(), &Step::workspace_slot);
    const Value& value = plan.graph[slot.values.empty() ? plan.graph.nodes()[step - plan.steps.begin()].outputs[0]
                                                        : slot.values.front()];
    focus_->pick_tensor(value.name, value.origin.module);
}

void MemoryPanel::move_cursor_to_peak() {
    cursor_->setValue(report_.plan ? static_cast<int>(report_.plan->arenas[Arena::Activations].peak_step) : 0);
}

void MemoryPanel::show_cursor() {
    const int step = cursor_->value();
    plot_->set_cursor(step);
    live_->show_step(report_.plan, step);
    mark_pick();
    if (!report_.plan) {
        at_cursor_->clear();
        return;
    }
    Index bytes = 0;
    for (const Slot* slot : live_->live()) {
        bytes += slot->bytes;
    }
    const Node& node = report_.plan->graph.nodes()[step];
    at_cursor_->setText(tr("Step %1: %2 live, in %3, %4")
                            .arg(QString::number(step), qt(format_bytes(bytes)),
                                 qt(fmt::format("{}:{}", node.origin.module, node.op->name())),
                                 Words::of(node.origin.phase)));
}

void MemoryPanel::mark_pick() {
    plot_->mark(focus_->pick());
    QItemSelection rows;
    for (int row = 0; row < live_->rowCount(); ++row) {
        if (std::ranges::any_of(live_->live()[row]->values,
                                [&](ValueId id) { return focus_->pick().holds(report_.plan->graph[id]); })) {
            rows.select(live_->model()->index(row, 0), live_->model()->index(row, 1));
        }
    }
    live_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    if (!rows.isEmpty() && !live_->hasFocus()) {
        live_->scrollTo(rows.front().topLeft());
    }
}

} // namespace vernier::views
