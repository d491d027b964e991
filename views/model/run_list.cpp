#include "views/model/run_list.h"

#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"
#include "views/words.h"

#include <QHeaderView>
#include <QPushButton>

namespace vernier::views {

RunList::RunList(Document& document) : QTableWidget(0, Columns), document_(&document) {
    set_up_list(*this, "runs", tr("Runs"));
    setEditTriggers(NoEditTriggers);
    setSelectionMode(SingleSelection);
    setHorizontalHeaderLabels({tr("Run"), tr("Model"), tr("Data"), tr("Date"), tr("Result"), tr("State"), {}});
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + space::wide - space::tight);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(Model, QHeaderView::Stretch);
    horizontalHeader()->setSectionResizeMode(Data, QHeaderView::Stretch);
    horizontalHeader()->setSectionResizeMode(Action, QHeaderView::Fixed);
    setColumnWidth(Action, 6 * fontMetrics().height());
    connect(this, &QTableWidget::cellActivated, this,
            [this](int row) { Q_EMIT document_->requests.open(document_->runs->at(row).summary.folder.c_str()); });
    document.runs.watch(this, &RunList::show_runs);
}

QString RunList::result_of(const TrainResult& result) {
    if (const std::optional<double> saved = result.saved_validation_loss(); saved && result.first_validation_loss) {
        return tr("validation loss %1 → %2").arg(*result.first_validation_loss, 0, 'g', 3).arg(*saved, 0, 'g', 3);
    }
    return result.loss ? tr("loss %1").arg(*result.loss, 0, 'f', 2) : QString();
}

QString RunList::state_of(const ListedRun& run) {
    const RunSummary& summary = run.summary;
    if (run.is_live) {
        return tr("training");
    }
    if (summary.state != "unfinished") {
        return summary.state == "finished" ? tr("finished") : tr("diverged");
    }
    return summary.planned_steps ? tr("stopped at %L1 of %L2").arg(summary.result.steps).arg(*summary.planned_steps)
                                 : tr("stopped at step %L1").arg(summary.result.steps);
}

QWidget* RunList::make_button(const ListedRun& run) {
    const bool resumes = !run.is_live && run.summary.state == "unfinished";
    auto* button = new QPushButton(resumes ? tr("Resume") : tr("Open"));
    button->setProperty("role", "link");
    connect(button, &QPushButton::clicked, this, [this, resumes, folder = qt(run.summary.folder.string())] {
        Q_EMIT(document_->requests.*(resumes ? &Requests::open_and_resume : &Requests::open))(folder);
    });
    return button;
}

void RunList::show_runs() {
    setRowCount(static_cast<int>(document_->runs->size()));
    for (int row = 0; const ListedRun& run : *document_->runs) {
        const RunSummary& summary = run.summary;
        const QStringList cells{qt(summary.name),
                                Words::short_name(summary.options.model),
                                Words::short_name(summary.options.data),
                                run.date.toString("yyyy-MM-dd HH:mm"),
                                result_of(summary.result),
                                state_of(run)};
        for (int column = 0; column < cells.size(); ++column) {
            setItem(row, column, new QTableWidgetItem(cells[column] + "  "));
        }
        item(row, Name)->setToolTip(Qt::convertFromPlainText(summary.folder.c_str()));
        setCellWidget(row++, Action, make_button(run));
    }
}

} // namespace vernier::views
