#include "views/training/train_page.h"

#include "views/document/document.h"
#include "views/engine_words.h"
#include "views/findings_page.h"
#include "views/theme.h"
#include "views/training/loss_plot.h"
#include "views/training/options_form.h"
#include "views/training/reward_plot.h"
#include "views/words.h"

namespace vernier::views {
namespace {

QString loss_text(std::optional<double> loss) {
    return loss ? QString::number(*loss, 'f', 4) : QString();
}

} // namespace

TrainPage::TrainPage(Document& document)
    : document_(&document),
      step_(new Tile("latest_step", tr("Step"))),
      loss_(new Tile("latest_loss", tr("Loss"))),
      validation_(new Tile("held_out", {})),
      speed_(new Tile("speed", tr("Tokens/s"))),
      accuracy_(new Tile("accuracy", {})),
      plot_(new LossPlot),
      rewards_(new RewardPlot),
      checkpoints_(read_only_table("checkpoints", tr("Checkpoints"))) {
    auto* run = new QWidget;
    auto* column = new QVBoxLayout(run);
    column->setContentsMargins({});
    column->addLayout(make_heading());
    column->addWidget(schedule_);
    column->addLayout(row_of({step_, loss_, validation_, accuracy_, speed_}));
    column->addWidget(falling_);
    column->addWidget(split(Qt::Horizontal, plot_, rewards_, {4000, 4000}), 1);
    column->addWidget(status_);
    QSplitter* right = split(Qt::Vertical, run, make_details(), {4700, 1200});
    QSplitter* both = split(Qt::Horizontal, make_options(), right, {320, 790});
    both->setStretchFactor(1, 1);
    page_layout(*this)->addWidget(both);

    connect(&document, &Document::logged, plot_, [this](const std::vector<RunEvent>& events) { plot_->add(events); });
    connect(&document, &Document::log_cleared, plot_, &LossPlot::clear);
    connect(&document, &Document::logged, rewards_,
            [this](const std::vector<RunEvent>& events) { rewards_->add(events); });
    connect(&document, &Document::log_cleared, rewards_, &RewardPlot::clear);
    document.run.watch(this, [this] { plot_->set_emulated(document_->run->is_emulated); });
    document.run.watch(this, &TrainPage::show_progress);
    document.progress.watch(this, &TrainPage::show_progress);
    document.can.watch(this, &TrainPage::show_progress);
    document.problem.watch(this, &TrainPage::show_progress);
    document.outlook.watch(this, &TrainPage::show_progress);
    document.checkpoints.watch(this, &TrainPage::show_checkpoints);
    document.statuses.watch(this, [this] { show_text(*status_, document_->status_of(Activity::Training).text); });
}

QWidget* TrainPage::make_options() {
    Requests* requests = &document_->requests;
    auto* holder = new QWidget;
    auto* column = new QVBoxLayout(holder);
    column->setContentsMargins({});
    column->addWidget(scrolling(new OptionsForm(*document_)), 1);
    auto* row = new QHBoxLayout;
    row->setSpacing(space::tight);
    column->addLayout(row);
    QPushButton* start = add_button(*row, "start", {}, [requests] { Q_EMIT requests->start(); });
    QPushButton* detach =
        add_button(*row, "detach", tr("Start &detached"), [requests] { Q_EMIT requests->start_detached(); });
    detach->setToolTip(tr("Start it as a process of its own, which goes on if the window closes"));
    QPushButton* estimate =
        add_button(*row, "estimate", tr("Estimate t&ime"), [requests] { Q_EMIT requests->estimate(); });
    estimate->setToolTip(tr("Time three steps, and predict how long the run would take"));
    document_->can.watch(this, [=, this] {
        const Abilities& can = *document_->can;
        start->setText(can.running ? tr("&Queue") : tr("&Start"));
        start->setToolTip(can.running ? tr("Start a run with these options when the jobs before it are done")
                                      : QString());
        start->setEnabled(can.queue);
        detach->setEnabled(can.start);
        estimate->setEnabled(can.start);
    });
    return holder;
}

QLayout* TrainPage::make_heading() {
    Requests* requests = &document_->requests;
    heading_->setObjectName("run_heading");
    auto* row = new QHBoxLayout;
    row->addWidget(heading_, 1);
    QPushButton* pause = add_button(*row, "pause", tr("P&ause"), [] {});
    pause->setCheckable(true);
    pause->setToolTip(tr("Hold the run in memory after this step, until this is pressed again"));
    connect(pause, &QPushButton::clicked, requests, &Requests::pause);
    QPushButton* resume = add_button(*row, "resume", tr("Res&ume"), [requests] { Q_EMIT requests->resume(); });
    resume->setToolTip(tr("Go on with this run from its last checkpoint"));
    document_->can.watch(this, [=, this] {
        const Abilities& can = *document_->can;
        pause->setChecked(can.pause && pause->isChecked());
        pause->setVisible(can.pause);
    });
    const auto show_resume = [=, this] {
        resume->setVisible(document_->can->resume &&
                           (document_->progress->is_short() || !document_->run->is_of_options));
    };
    document_->can.watch(this, show_resume);
    document_->progress.watch(this, show_resume);
    return row;
}

QWidget* TrainPage::make_details() {
    checkpoints_->setColumnCount(4);
    checkpoints_->setHorizontalHeaderLabels({tr("Step"), tr("Loss"), tr("Validation loss"), tr("Note")});
    checkpoints_->horizontalHeader()->setDefaultSectionSize(10 * fontMetrics().height());
    auto* rates =
        new FindingsPage("rates", tr("Search, beside the learning rate, races short runs and takes the best."));
    auto* tabs = new QTabWidget;
    tabs->tabBar()->setAccessibleName(tr("What the run has made"));
    tabs->addTab(checkpoints_, tr("Checkpoints"));
    tabs->addTab(rates, tr("Learning rate"));
    document_->rates.watch(this, [=, this] {
        rates->set_findings(*document_->rates);
        tabs->setCurrentIndex(*document_->rates ? 1 : 0);
    });
    connect(document_, &Document::log_cleared, tabs, [tabs] { tabs->setCurrentIndex(0); });
    return tabs;
}

QString TrainPage::headline() const {
    const ShownRun& run = *document_->run;
    if (document_->can->is_training() || document_->progress->step) {
        const QString model = Words::short_name(run.options.model);
        return model.isEmpty() ? tr("Training") : tr("%1 on %2").arg(model, Words::short_name(run.options.data));
    }
    if (*document_->problem) {
        return tr("Not ready to train");
    }
    if (document_->outlook->schedule && document_->outlook->has_random_weights) {
        return tr("Ready to train, from random weights");
    }
    return document_->outlook->schedule ? tr("Ready to train") : tr("Choose a model and data first");
}

void TrainPage::show_progress() {
    const RunProgress& progress = *document_->progress;
    const std::optional<StepEvent>& step = progress.step;
    const QString steps = QLocale().toString(progress.result.steps);
    heading_->setText(headline());
    step_->set_figure(!step                    ? QString()
                      : progress.planned_steps ? tr("%1 of %L2").arg(steps).arg(*progress.planned_steps)
                                               : steps);
    loss_->set_figure(step && step->skipped() ? tr("skipped") : loss_text(progress.result.loss));
    loss_->setToolTip(
        step ? tr("Gradient norm %1, learning rate %2").arg(step->grad_norm, 0, 'g', 3).arg(step->lr, 0, 'g', 3)
             : QString());
    const std::optional<EvalEvent>& validation = progress.validation;
    validation_->set_caption(validation ? tr("Validation loss, step %L1").arg(validation->step)
                                        : tr("Validation loss"));
    validation_->set_figure(validation ? loss_text(validation->loss) : QString());
    const double rate = static_cast<double>(progress.result.all_tokens) / progress.result.seconds;
    speed_->set_figure(rate > 0 ? Words::emulated(QLocale().toString(rate, 'f', 0), document_->run->is_emulated)
                                : QString());
    show_schedule();
    show_preferences();
}

void TrainPage::show_preferences() {
    const TrainResult& result = document_->progress->result;
    const Metrics& metrics = result.validation_metrics.empty() ? result.recent_metrics : result.validation_metrics;
    const std::optional<double> accuracy = find_metric(metrics, metric::accuracy);
    rewards_->setVisible(accuracy.has_value());
    accuracy_->setVisible(accuracy.has_value());
    accuracy_->set_caption(result.validation_metrics.empty() ? tr("Accuracy") : tr("Validation accuracy"));
    accuracy_->set_figure(QStringLiteral("%1%").arg(100 * accuracy.value_or(0), 0, 'f', 0));
    accuracy_->setToolTip(tr("How often the better answer has the higher reward. The margin is %1.")
                              .arg(find_metric(metrics, metric::margin).value_or(0), 0, 'g', 3));
    show_text(*falling_, are_both_answers_falling(metrics) ? in_windows_words(falling_answers_warning) : QString());
}

void TrainPage::show_schedule() {
    const RunProgress& progress = *document_->progress;
    const std::optional<Schedule>& schedule =
        progress.step || progress.schedule ? progress.schedule : document_->outlook->schedule;
    show_text(*schedule_, !schedule ? QString()
                                    : tr("Learning rate: %1. Epochs: %2. Steps: %L3. Validation rows: %L4.")
                                          .arg(schedule->lr, 0, 'g', 3)
                                          .arg(schedule->epochs, 0, 'g', 3)
                                          .arg(schedule->steps)
                                          .arg(schedule->validation_rows));
}

void TrainPage::show_checkpoints() {
    const std::optional<Checkpoint> best = best_of(*document_->checkpoints);
    plot_->mark_best(best ? std::optional(EvalEvent{best->step(), best->state.result.validation_loss.value_or(NAN)})
                          : std::nullopt);
    checkpoints_->setRowCount(static_cast<int>(document_->checkpoints->size()));
    for (int row = 0; const Checkpoint& checkpoint : *document_->checkpoints) {
        const TrainResult& result = checkpoint.state.result;
        const QStringList cells{QString::number(checkpoint.step()), loss_text(result.loss),
                                loss_text(result.validation_loss),
                                best && best->step() == checkpoint.step() ? tr("the best") : QString()};
        for (int column = 0; column < cells.size(); ++column) {
            checkpoints_->setItem(row, column, new QTableWidgetItem(cells[column]));
        }
        ++row;
    }
}

} // namespace vernier::views
