#include "app/workbench/jobs_view.h"

#include "app/workbench/job_queue.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>

namespace vernier::workbench {

JobsView::JobsView(JobQueue& queue, QWidget* parent)
    : QWidget(parent), queue_(&queue), table_(new QTableView), log_(new QPlainTextEdit) {
    views::set_up_list(*table_, "job_table", tr("Jobs"));
    table_->setModel(queue_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setDefaultSectionSize(21 * fontMetrics().averageCharWidth());
    table_->setColumnWidth(JobQueue::Share, 14 * fontMetrics().averageCharWidth());
    table_->setColumnWidth(JobQueue::Title, 36 * fontMetrics().averageCharWidth());
    table_->setColumnWidth(JobQueue::Status, 14 * fontMetrics().averageCharWidth());
    log_->setObjectName("job_log");
    log_->setAccessibleName(tr("The job's log"));
    log_->setPlaceholderText(tr("Runs, searches and measurements are listed here, each with its log."));
    log_->setReadOnly(true);
    log_->setTabChangesFocus(true);

    QSplitter* both = views::split(Qt::Horizontal, table_, log_, {3000, 1700});
    auto* buttons = new QVBoxLayout;
    cancel_ = views::add_button(*buttons, "cancel_job", tr("Cancel"), [this] { cancel_selected(); });
    cancel_->setToolTip(tr("End it. A run first finishes its step and saves, unless this is pressed again."));
    cancel_all_ =
        views::add_button(*buttons, "cancel_waiting", tr("Cancel waiting"), [this] { queue_->cancel_waiting(); });
    buttons->addStretch();
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(4, 0, 4, 0);
    layout->addWidget(both, 1);
    layout->addLayout(buttons);

    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &JobsView::show_selected);
    connect(queue_, &JobQueue::dataChanged, this, &JobsView::show_selected);
    connect(queue_, &JobQueue::rowsInserted, this, &JobsView::show_selected);
    // The selection follows the running job, unless the user has moved it: Cancel must hit what they meant.
    connect(queue_, &JobQueue::started, this, [this] {
        const auto& jobs = queue_->jobs();
        const auto row =
            static_cast<int>(std::ranges::find(jobs, QueuedJob::State::Running, &QueuedJob::state) - jobs.begin());
        if (std::exchange(followed_row_, row) == table_->currentIndex().row()) {
            table_->selectRow(row);
        }
    });
    show_selected();
}

/// What a run has learned since its last checkpoint is given up only when the user says so.
void JobsView::cancel_selected() {
    const int row = table_->currentIndex().row();
    const QueuedJob& job = queue_->jobs().at(row);
    const bool trains = &job == queue_->running() && job.activity == Activity::Training;
    if (trains && job.state == QueuedJob::State::Running) {
        queue_->stop_running();
    } else if (!trains || QMessageBox::question(this, tr("The run is saving"),
                                                tr("End it at once, and discard the steps since its last checkpoint?"),
                                                QMessageBox::Discard | QMessageBox::Cancel,
                                                QMessageBox::Cancel) == QMessageBox::Discard) {
        queue_->cancel(row);
    }
}

QSize JobsView::sizeHint() const {
    return {600, 7 * fontMetrics().height()};
}

void JobsView::show_selected() {
    const int row = table_->currentIndex().row();
    const QueuedJob* job = row < 0 ? nullptr : &queue_->jobs().at(row);
    cancel_->setEnabled(job != nullptr && !job->is_over());
    cancel_all_->setEnabled(queue_->has_waiting());
    // A long run has thousands of lines, so the text is set only when it has changed.
    const std::pair<int, qsizetype> shown{row, job != nullptr ? job->log.size() : 0};
    if (std::exchange(shown_, shown) != shown) {
        log_->setPlainText(job != nullptr ? job->log.join('\n') : QString());
        log_->verticalScrollBar()->setValue(log_->verticalScrollBar()->maximum());
    }
}

} // namespace vernier::workbench
