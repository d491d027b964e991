#include "app/workbench/comparer.h"

#include "views/compare/compare_panel.h"
#include "views/qt_string.h"

namespace vernier::workbench {

Comparer::Comparer(views::ComparePanel& panel) {
    connect(&panel, &views::ComparePanel::runs_wanted, this, &Comparer::read);
    connect(&runner_, &JobRunner::summarized, &panel, &views::ComparePanel::show_run);
    connect(&runner_, &JobRunner::finished, this, &Comparer::read_next);
    connect(&runner_, &JobRunner::failed, this, [this](const Failure& failure) {
        Q_EMIT failed(views::qt(failure.message));
        read_next();
    });
}

void Comparer::read(const std::vector<std::string>& folders) {
    waiting_.insert(waiting_.end(), folders.begin(), folders.end());
    read_next();
}

void Comparer::read_next() {
    if (runner_.is_busy() || waiting_.empty()) {
        return;
    }
    runner_.start([folder = waiting_.front()](JobMonitor& monitor) {
        monitor.summarized(summarize_run(folder));
        return QString();
    });
    waiting_.pop_front();
}

} // namespace vernier::workbench
