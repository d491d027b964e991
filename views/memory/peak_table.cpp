#include "views/memory/peak_table.h"

#include "engine/core/units.h"
#include "engine/results/plan_report.h"
#include "views/memory/slot_kind.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QHeaderView>

namespace vernier::views {

PeakTable::PeakTable(QWidget* parent) : QTableWidget(0, 2, parent) {
    set_up_list(*this, "live", tr("Live at the cursor"));
    setEditTriggers(NoEditTriggers);
    setTextElideMode(Qt::ElideLeft);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    setColumnWidth(1, fontMetrics().horizontalAdvance("0000.0 MiB") + 8);
}

void PeakTable::show_step(PlanPtr plan, Index step) {
    plan_ = std::move(plan);
    live_ = plan_ ? live_at(*plan_, step) : std::vector<const Slot*>{};
    const bool is_peak = !plan_ || step == plan_->arenas[Arena::Activations].peak_step;
    setHorizontalHeaderLabels({is_peak ? tr("Live at the peak") : tr("Live at step %1").arg(step), tr("Size")});
    clearContents();
    setRowCount(static_cast<int>(live_.size()));
    for (int row = 0; row < rowCount(); ++row) {
        auto* name = new QTableWidgetItem(qt(plan_->name_of(*live_[row])));
        name->setData(Qt::DecorationRole, color_of(kind_of(*plan_, *live_[row])));
        auto* size = new QTableWidgetItem(qt(format_bytes(live_[row]->bytes)));
        size->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        setItem(row, 0, name);
        setItem(row, 1, size);
    }
}

} // namespace vernier::views
