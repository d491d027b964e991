#include "views/memory/memory_panel.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/document/document.h"
#include "views/memory/arenas_plot.h"
#include "views/memory/budget_bar.h"
#include "views/memory/peak_table.h"
#include "views/memory/sizing_bar.h"
#include "views/memory/slot_kind.h"
#include "views/memory/ways_to_fit.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

#include <fmt/core.h>

namespace vernier::views {

MemoryPanel::MemoryPanel(Document& document)
    : document_(&document),
      heading_(named_label("memory_heading", "heading")),
      summary_(named_label("memory summary", "note")),
      budget_(new BudgetBar),
      live_(new PeakTable),
      plot_(new ArenasPlot),
      cursor_(new QSlider(Qt::Horizontal)),
      at_cursor_(plain_label()) {
    QSplitter* splitter = split(Qt::Horizontal, plot_, live_, {3000, 1200});
    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addWidget(summary_);
    layout->addWidget(new WaysToFit(document));
    layout->addWidget(new SizingBar(document));
    layout->addWidget(budget_);
    layout->addWidget(splitter, 1);
    layout->addLayout(make_cursor_row());
    layout->addLayout(make_legend());

    connect(plot_, &Plot::clicked, this, &MemoryPanel::click);
    when_chosen(*live_, [this](const QModelIndex& index) { pick(*live_->groups().at(index.row()).front()); });
    connect(&document.focus, &Focus::changed, this, &MemoryPanel::mark_pick);
    document.can.watch(this, &MemoryPanel::show_conclusion);
    document.ways.watch(this, &MemoryPanel::show_conclusion);
    document.sizing.watch(this, &MemoryPanel::show_sizing);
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
    auto* in_proportion = new QCheckBox(tr("One scale"));
    in_proportion->setObjectName("one_scale");
    in_proportion->setToolTip(tr("Off gives each arena the whole height"));
    in_proportion->setChecked(true);
    connect(in_proportion, &QCheckBox::toggled, plot_, &ArenasPlot::set_in_proportion);
    row->addWidget(in_proportion);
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

const PlanReport& MemoryPanel::report() const {
    return document_->sizing->report;
}

void MemoryPanel::show_sizing() {
    const PlanPtr& plan = report().plan;
    show_conclusion();
    plot_->set_plan(plan);
    const QSignalBlocker once(cursor_);
    cursor_->setRange(0, plan ? static_cast<int>(plan->steps.size()) - 1 : 0);
    move_cursor_to_peak();
    show_cursor();
}

void MemoryPanel::show_conclusion() {
    const PlanReport& shown = report();
    const std::optional<Index> measured =
        shown.plan && !shown.plan->device.has_own_memory() ? document_->sizing->measured_bytes : std::nullopt;
    budget_->show_report(shown, measured);
    if (!shown.plan) {
        heading_->setText(tr("Open a model to see its memory"));
        return show_text(*summary_, {});
    }
    const QString verdict = shown.fits() ? tr("It fits: ≈ %1 of %2") : tr("It does not fit: ≈ %1 of %2");
    heading_->setText(document_->can->is_planning
                          ? tr("Planning…")
                          : verdict.arg(qt(format_bytes(shown.needed_bytes())), qt(format_bytes(shown.budget_bytes))));
    const QString arenas = qt(format_bytes(shown.plan->total_bytes()));
    const std::optional<Gpu>& gpu = shown.plan->device.gpu;
    QStringList sentences{gpu && !gpu->shares_host_memory
                              ? tr("Its tensors take %1 of that, on the %2.").arg(arenas, qt(gpu->name))
                              : tr("Its tensors take %1 of that, and the process the rest.").arg(arenas)};
    if (const RunOptions& options = shown.options; options.lora) {
        sentences.prepend(options.frozen_dtype.empty()
                              ? tr("This is with LoRA.")
                              : tr("This is with LoRA, on weights in %1.").arg(qt(options.frozen_dtype)));
    }
    if (shown.smallest_bytes) {
        const QString least = qt(format_bytes(*shown.smallest_bytes));
        sentences
            << (document_->has_no_way_to_fit()
                    ? tr("With every saving it would need %1, and no narrower type, LoRA or shorter sequence would do.")
                    : tr("Recomputing and smaller micro-batches alone would bring it to %1."))
                   .arg(least);
    }
    if (!shown.fits() && !*document_->ways) {
        sentences << tr("Looking for other ways…");
    }
    if (measured) {
        sentences << tr("The process that ran it took %1.").arg(qt(format_bytes(*measured)));
    }
    show_text(*summary_, (sentences + Words::savings(shown)).join(' '));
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
    const Plan& plan = *report().plan;
    const auto step = std::ranges::find(plan.steps, &slot - plan.slots.data(), &Step::workspace_slot);
    const Value& value = plan.graph[slot.values.empty() ? plan.graph.nodes()[step - plan.steps.begin()].outputs[0]
                                                        : slot.values.front()];
    document_->focus.pick_tensor(value.name, value.origin.module);
}

void MemoryPanel::move_cursor_to_peak() {
    cursor_->setValue(report().plan ? static_cast<int>(report().plan->arenas[Arena::Activations].peak_step) : 0);
}

void MemoryPanel::show_cursor() {
    const int step = cursor_->value();
    plot_->set_cursor(step);
    live_->show_step(report().plan, step);
    mark_pick();
    if (!report().plan) {
        at_cursor_->clear();
        return;
    }
    Index bytes = 0;
    for (const Slot* slot : live_at(*report().plan, step)) {
        bytes += slot->bytes;
    }
    const Node& node = report().plan->graph.nodes()[step];
    at_cursor_->setText(tr("Step %1: %2 live, in %3, %4")
                            .arg(QString::number(step), qt(format_bytes(bytes)),
                                 qt(fmt::format("{}:{}", node.origin.module, node.op->name())),
                                 Words::of(node.origin.phase)));
}

void MemoryPanel::mark_pick() {
    plot_->mark(document_->focus.pick());
    const auto is_picked = [&](const Slot* slot) {
        return std::ranges::any_of(slot->values,
                                   [&](ValueId id) { return document_->focus.pick().holds(live_->plan()->graph[id]); });
    };
    QItemSelection rows;
    for (int row = 0; row < live_->rowCount(); ++row) {
        if (std::ranges::any_of(live_->groups()[row], is_picked)) {
            rows.select(live_->model()->index(row, 0), live_->model()->index(row, 1));
        }
    }
    live_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    if (!rows.isEmpty() && !live_->hasFocus()) {
        live_->scrollTo(rows.front().topLeft());
    }
}

} // namespace vernier::views
