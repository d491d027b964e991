#include "views/memory/peak_table.h"

#include "engine/core/units.h"
#include "engine/results/plan_report.h"
#include "views/memory/slot_kind.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QHeaderView>

#include <numeric>

namespace vernier::views {

namespace {

using SlotGroup = std::vector<const Slot*>;

Index bytes_in(const SlotGroup& group) {
    return std::transform_reduce(group.begin(), group.end(), Index{0}, std::plus(), std::mem_fn(&Slot::bytes));
}

std::vector<SlotGroup> groups_at(const Plan& plan, Index step) {
    std::map<std::string, SlotGroup> by_name;
    for (const Slot* slot : live_at(plan, step)) {
        by_name[in_any_layer(plan.name_of(*slot))].push_back(slot);
    }
    std::vector<SlotGroup> groups;
    std::ranges::transform(by_name, std::back_inserter(groups), &decltype(by_name)::value_type::second);
    std::ranges::sort(groups, std::greater(), bytes_in);
    return groups;
}

} // namespace

PeakTable::PeakTable(QWidget* parent) : QTableWidget(0, 2, parent) {
    set_up_list(*this, "live", tr("Live at the cursor"));
    setEditTriggers(NoEditTriggers);
    setTextElideMode(Qt::ElideLeft);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    setColumnWidth(1, fontMetrics().horizontalAdvance("0000.0 MiB") + 8);
}

void PeakTable::show_step(PlanPtr plan, Index step) {
    plan_ = std::move(plan);
    groups_ = plan_ ? groups_at(*plan_, step) : std::vector<SlotGroup>{};
    const bool is_peak = !plan_ || step == plan_->arenas[Arena::Activations].peak_step;
    setHorizontalHeaderLabels({is_peak ? tr("Live at the peak") : tr("Live at step %1").arg(step), tr("≈ Size")});
    clearContents();
    setRowCount(static_cast<int>(groups_.size()));
    for (int row = 0; row < rowCount(); ++row) {
        const SlotGroup& group = groups_[row];
        const std::string first = plan_->name_of(*group.front());
        auto* name = new QTableWidgetItem(
            group.size() == 1 ? qt(first) : QStringLiteral("%1 × %2").arg(qt(in_any_layer(first))).arg(group.size()));
        name->setData(Qt::DecorationRole, color_of(kind_of(*plan_, *group.front())));
        auto* size = new QTableWidgetItem(qt(format_bytes(bytes_in(group))));
        size->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        setItem(row, 0, name);
        setItem(row, 1, size);
    }
}

} // namespace vernier::views
