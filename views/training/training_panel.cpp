#include "views/training/training_panel.h"

#include "views/training/loss_plot.h"
#include "views/training/replies_view.h"
#include "views/training/saved_view.h"
#include "views/training/scores_view.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>

namespace vernier::views {
namespace {

/// Stacks widgets, giving the spare height to one of them.
QWidget* column(const std::vector<QWidget*>& widgets, const QWidget* stretched) {
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    for (QWidget* widget : widgets) {
        layout->addWidget(widget, widget == stretched ? 1 : 0);
    }
    return holder;
}

} // namespace

TrainingPanel::TrainingPanel(PolicyDocument& policy, QWidget* parent)
    : QWidget(parent),
      form_(new OptionsForm(policy)),
      hint_(plain_label(tr("Open a model, choose its data and press Start; or start the demo."))),
      schedule_(plain_label()),
      latest_(plain_label()),
      validation_(plain_label()),
      status_(plain_label()),
      plot_(new LossPlot),
      saved_(new SavedView),
      replies_(new RepliesView),
      scores_(new ScoresView),
      rates_(new FindingsPage("rates", tr("Race short runs with these options, and take the best learning rate."))) {
    validation_->setObjectName("held_out");
    schedule_->setObjectName("run_schedule");
    latest_->setObjectName("latest_step");
    status_->setObjectName("status");
    QScrollArea* scroll = scrolling(form_);
    scroll->setFocusPolicy(Qt::NoFocus);

    auto* splitter = new QSplitter;
    splitter->addWidget(column({scroll, make_buttons()}, scroll));
    splitter->addWidget(make_results());
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({360, 900});
    (new QVBoxLayout(this))->addWidget(splitter);
    set_state({});
    clear_run();
}

QWidget* TrainingPanel::make_buttons() {
    auto* before = new QHBoxLayout;
    start_ = add_button(*before, "start", tr("&Start"), [this] { Q_EMIT start_requested(); });
    queue_ = add_button(*before, "queue", tr("&Queue"), [this] { Q_EMIT start_requested(); });
    queue_->setToolTip(tr("Start a run with these options when the jobs before it are done"));
    detach_ = add_button(*before, "detach", tr("Start &detached"), [this] { Q_EMIT detached_start_requested(); });
    detach_->setToolTip(tr("Start it as a process of its own, which goes on if the window closes"));
    estimate_ = add_button(*before, "estimate", tr("Estimate t&ime"), [this] { Q_EMIT estimate_requested(); });
    estimate_->setToolTip(tr("Time three steps, and predict how long the run would take"));

    auto* during = new QHBoxLayout;
    pause_ = add_button(*during, "pause", tr("P&ause"), [this] { Q_EMIT pause_requested(pause_->isChecked()); });
    pause_->setCheckable(true);
    pause_->setToolTip(tr("Hold the run in memory after this step, until this is pressed again"));
    stop_ = add_button(*during, "stop", tr("S&top and save"), [this] { Q_EMIT stop_requested(); });
    stop_->setToolTip(tr("Finish this step, and save a checkpoint and the model"));
    resume_ = add_button(*during, "resume", tr("Res&ume"), [this] { Q_EMIT resume_requested(); });
    resume_->setToolTip(tr("Go on with this run from its last checkpoint"));

    auto* buttons = new QWidget;
    auto* rows = new QVBoxLayout(buttons);
    rows->setContentsMargins({});
    rows->addLayout(before);
    rows->addLayout(during);
    return buttons;
}

QWidget* TrainingPanel::make_results() {
    auto* tabs = new QTabWidget;
    tabs->setObjectName("run_results");
    tabs->tabBar()->setAccessibleName(tr("What the run has made"));
    tabs->addTab(saved_, tr("Checkpoints and export"));
    tabs->addTab(replies_, tr("Replies"));
    tabs->addTab(scores_, tr("Scores"));
    tabs->addTab(rates_, tr("Learning rate"));
    race_ = add_button(rates_->controls(), "race", tr("Search"), [this] { Q_EMIT race_requested(); });
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(column({hint_, schedule_, latest_, validation_, plot_, status_}, plot_));
    splitter->addWidget(tabs);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({400, 220});
    return splitter;
}

void TrainingPanel::set_state(const State& state) {
    const bool must_wait = state.can_queue && !state.can_start;
    form_->setEnabled(state.can_edit);
    for (QPushButton* button : {start_, detach_, estimate_, race_}) {
        button->setEnabled(state.can_start);
    }
    start_->setVisible(!must_wait);
    queue_->setVisible(must_wait);
    resume_->setEnabled(state.can_resume);
    pause_->setEnabled(state.can_pause);
    pause_->setChecked(state.can_pause && pause_->isChecked());
    stop_->setEnabled(state.can_stop);
    saved_->set_can_export(state.can_export);
    scores_->set_can_score(state.can_export);
    hint_->setVisible(!state.can_stop && latest_->text().isEmpty());
}

void TrainingPanel::set_emulated(bool is_emulated) {
    plot_->set_emulated(is_emulated);
}

void TrainingPanel::clear_run() {
    plot_->clear();
    schedule_->hide();
    latest_->clear();
    validation_->hide();
    saved_->set_checkpoints({});
    scores_->clear();
    status_->clear();
}

void TrainingPanel::show_schedule(const Schedule& schedule) {
    const auto shown = [](double value, bool is_chosen) {
        const QString number = QString::number(value, 'g', 3);
        return is_chosen ? tr("%1 (chosen)").arg(number) : number;
    };
    schedule_->setText(tr("Learning rate: %1. Epochs: %2. Steps: %L3. Validation rows: %L4.")
                           .arg(shown(schedule.lr, schedule.chose_lr), shown(schedule.epochs, schedule.chose_epochs))
                           .arg(schedule.steps)
                           .arg(schedule.validation_rows));
    schedule_->show();
}

void TrainingPanel::add_events(std::span<const RunEvent> events) {
    plot_->add(events);
    const StepEvent* step = nullptr;
    const EvalEvent* validation = nullptr;
    for (const RunEvent& event : events) {
        step = std::holds_alternative<StepEvent>(event) ? &std::get<StepEvent>(event) : step;
        validation = std::holds_alternative<EvalEvent>(event) ? &std::get<EvalEvent>(event) : validation;
    }
    if (step != nullptr) {
        show_step(*step);
    }
    if (validation != nullptr) {
        validation_->setText(
            tr("Validation loss at step %1, measured: %2").arg(validation->step).arg(validation->loss, 0, 'f', 4));
        validation_->show();
    }
}

void TrainingPanel::show_step(const StepEvent& step) {
    hint_->hide();
    latest_->setText(step.skipped() ? tr("Step %1 was skipped.").arg(step.step)
                                    : tr("Step %1, measured: loss %2, gradient norm %3, learning rate %4, %L5 tokens/s")
                                          .arg(step.step)
                                          .arg(step.loss, 0, 'f', 4)
                                          .arg(step.grad_norm, 0, 'g', 3)
                                          .arg(step.lr, 0, 'g', 3)
                                          .arg(static_cast<double>(step.all_tokens) / step.seconds, 0, 'f', 0));
}

void TrainingPanel::set_status(const QString& text) {
    status_->setText(text);
}

} // namespace vernier::views
