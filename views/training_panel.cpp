#include "views/training_panel.h"

#include "views/loss_plot.h"
#include "views/replies_view.h"
#include "views/saved_view.h"
#include "views/style.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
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
      latest_(plain_label()),
      held_out_(plain_label()),
      status_(plain_label()),
      plot_(new LossPlot),
      saved_(new SavedView),
      replies_(new RepliesView) {
    held_out_->setObjectName("held_out");
    status_->setObjectName("status");
    auto* scroll = new QScrollArea;
    scroll->setWidget(form_);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);

    auto* splitter = new QSplitter;
    splitter->addWidget(column({scroll, make_buttons()}, scroll));
    splitter->addWidget(make_results());
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({360, 900});
    (new QVBoxLayout(this))->addWidget(splitter);
    set_state(State::NoModel, false);
    clear_run();
}

QWidget* TrainingPanel::make_buttons() {
    auto* before = new QHBoxLayout;
    estimate_ = add_button(*before, "estimate", tr("Estimate t&ime"), [this] { Q_EMIT estimate_requested(); });
    estimate_->setToolTip(tr("Time three steps, and predict how long the run would take"));
    start_ = add_button(*before, "start", tr("&Start"), [this] { Q_EMIT start_requested(); });
    resume_ = add_button(*before, "resume", tr("Res&ume"), [this] { Q_EMIT resume_requested(); });
    resume_->setToolTip(tr("Go on with this run from its last checkpoint"));

    auto* during = new QHBoxLayout;
    pause_ = add_button(*during, "pause", tr("P&ause"), [this] { Q_EMIT pause_requested(pause_->isChecked()); });
    pause_->setCheckable(true);
    pause_->setToolTip(tr("Hold the run in memory after this step, until this is pressed again"));
    stop_ = add_button(*during, "stop", tr("S&top and save"), [this] { Q_EMIT stop_requested(); });
    stop_->setToolTip(tr("Finish this step, and save a checkpoint and the model"));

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
    tabs->addTab(saved_, tr("Checkpoints and export"));
    tabs->addTab(replies_, tr("Replies"));
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(column({hint_, latest_, held_out_, plot_, status_}, plot_));
    splitter->addWidget(tabs);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({400, 220});
    return splitter;
}

void TrainingPanel::set_state(State state, bool has_run) {
    const bool is_idle = state == State::NoModel || state == State::Ready;
    form_->setEnabled(is_idle);
    estimate_->setEnabled(state == State::Ready);
    start_->setEnabled(state == State::Ready);
    resume_->setEnabled(state == State::Ready && has_run);
    pause_->setEnabled(state == State::Running);
    pause_->setChecked(state == State::Running && pause_->isChecked());
    stop_->setEnabled(state == State::Running || state == State::Busy);
    saved_->set_can_export(is_idle && has_run);
    hint_->setVisible(is_idle && latest_->text().isEmpty());
}

void TrainingPanel::clear_run() {
    plot_->clear();
    latest_->clear();
    held_out_->hide();
    saved_->set_checkpoints({});
    status_->clear();
}

void TrainingPanel::add_event(const RunEvent& event) {
    plot_->add(event);
    if (const auto* step = std::get_if<StepEvent>(&event); step != nullptr && !step->skipped()) {
        latest_->setText(tr("Step %1, measured: loss %2, gradient norm %3, learning rate %4, %L5 tokens/s")
                             .arg(step->step)
                             .arg(step->loss, 0, 'f', 4)
                             .arg(step->grad_norm, 0, 'g', 3)
                             .arg(step->lr, 0, 'g', 3)
                             .arg(static_cast<double>(step->tokens) / step->seconds, 0, 'f', 0));
    } else if (step != nullptr) {
        latest_->setText(tr("Step %1 was skipped.").arg(step->step));
    } else if (const auto* held_out = std::get_if<EvalEvent>(&event)) {
        held_out_->setText(
            tr("Held-out loss at step %1, measured: %2").arg(held_out->step).arg(held_out->loss, 0, 'f', 4));
        held_out_->show();
    }
}

void TrainingPanel::set_status(const QString& text) {
    status_->setText(text);
}

} // namespace vernier::views
