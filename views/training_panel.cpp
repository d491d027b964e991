#include "views/training_panel.h"

#include "views/loss_plot.h"
#include "views/style.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>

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
      start_(new QPushButton(tr("&Start"))),
      stop_(new QPushButton(tr("S&top"))),
      hint_(plain_label(tr("Open a model, choose its data and press Start; or start the demo."))),
      latest_(plain_label()),
      status_(plain_label()),
      plot_(new LossPlot) {
    start_->setObjectName("start");
    stop_->setObjectName("stop");
    status_->setObjectName("status");
    stop_->setToolTip(tr("Finish this step, and save the model as it then is"));
    connect(start_, &QPushButton::clicked, this, &TrainingPanel::start_requested);
    connect(stop_, &QPushButton::clicked, this, &TrainingPanel::stop_requested);

    auto* buttons = new QWidget;
    auto* row = new QHBoxLayout(buttons);
    row->setContentsMargins({});
    row->addWidget(start_);
    row->addWidget(stop_);
    auto* scroll = new QScrollArea;
    scroll->setWidget(form_);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);

    auto* splitter = new QSplitter;
    splitter->addWidget(column({scroll, buttons}, scroll));
    splitter->addWidget(column({hint_, latest_, plot_, status_}, plot_));
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({360, 900});
    (new QVBoxLayout(this))->addWidget(splitter);
    set_state(State::NoModel);
    clear_run();
}

void TrainingPanel::set_state(State state) {
    form_->setEnabled(state == State::NoModel || state == State::Ready);
    start_->setEnabled(state == State::Ready);
    stop_->setEnabled(state == State::Running);
    hint_->setVisible(form_->isEnabled() && latest_->text().isEmpty());
}

void TrainingPanel::clear_run() {
    plot_->clear();
    latest_->clear();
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
    }
}

void TrainingPanel::set_status(const QString& text) {
    status_->setText(text);
}

} // namespace vernier::views
