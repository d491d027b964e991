#include "app/workbench/previewer.h"

#include "engine/options/option_subsets.h"
#include "views/data/data_panel.h"
#include "views/qt_string.h"

#include <QEvent>

namespace vernier::workbench {

using views::DataPanel;

Previewer::Previewer(DataPanel& panel) : panel_(&panel) {
    panel.installEventFilter(this);
    connect(panel_, &DataPanel::reload_requested, this, &Previewer::reload);
    connect(&runner_, &JobRunner::previewed, panel_, &DataPanel::show_preview);
    connect(&runner_, &JobRunner::progressed, panel_, &DataPanel::set_status);
    connect(&runner_, &JobRunner::failed, panel_, [this](const Failure& failure) {
        panel_->clear();
        panel_->set_status(views::qt(failure.message));
    });
}

void Previewer::set_options(const RunOptions& options) {
    using enum OptionGroup;
    const RunOptions relevant = only(options, {Model, Adapter, Threads, Data});
    if (std::exchange(options_, relevant) != relevant) {
        reload();
    }
}

bool Previewer::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Show && is_stale_) {
        reload();
    }
    return false;
}

void Previewer::reload() {
    runner_.abandon();
    is_stale_ = !panel_->isVisible();
    if (is_stale_ || options_.model.empty() || options_.data.empty()) {
        panel_->clear();
        return;
    }
    panel_->set_status(tr("Reading…"));
    runner_.start([options = options_](JobMonitor& monitor) {
        monitor.previewed(preview_data(options, monitor));
        return QString();
    });
}

} // namespace vernier::workbench
