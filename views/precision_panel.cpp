#include "views/precision_panel.h"

#include "engine/core/units.h"
#include "views/frontier_plot.h"
#include "views/rule_editor.h"
#include "views/style.h"
#include "views/type_map.h"
#include "views/widgets.h"

namespace vernier::views {

PrecisionPanel::PrecisionPanel(PolicyDocument& document, QWidget* parent)
    : QWidget(parent),
      document_(&document),
      rules_(new RuleEditor(document)),
      map_(new TypeMap(document)),
      summary_(plain_label()),
      max_error_(new QLineEdit(QString::number(SearchOptions{}.max_error))),
      goal_(new Choice),
      keep_state_(new QCheckBox(tr("Keep fp32 state"))),
      frontier_(new FrontierPlot),
      status_(plain_label()) {
    summary_->setObjectName("precision_summary");
    status_->setObjectName("search_status");
    auto* lower = new QSplitter;
    lower->addWidget(map_);
    lower->addWidget(make_search());
    lower->setStretchFactor(0, 1);
    lower->setSizes({820, 440});
    auto* both = new QSplitter(Qt::Vertical);
    both->addWidget(rules_);
    both->addWidget(lower);
    both->setStretchFactor(1, 1);
    both->setSizes({190, 440});
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(both, 1);
    layout->addWidget(summary_);

    connect(rules_, &RuleEditor::failed, this, &PrecisionPanel::failed);
    connect(frontier_, &FrontierPlot::chosen, this,
            [this](const Policy& policy) { document_->replace(policy, tr("choosing from the frontier")); });
    clear();
    set_state(State::NoModel);
}

QWidget* PrecisionPanel::make_search() {
    max_error_->setObjectName("max_error");
    max_error_->setAccessibleName(tr("Largest error"));
    max_error_->setToolTip(tr("The relative L2 error of the gradient against fp32"));
    goal_->addItems({tr("Smallest"), tr("Fastest")});
    goal_->setAccessibleName(tr("Goal"));
    keep_state_->setToolTip(tr("Keep masters, gradients and moments in fp32"));
    auto* wanted = new QHBoxLayout;
    wanted->addWidget(goal_);
    wanted->addWidget(new QLabel(tr("with an error within")));
    wanted->addWidget(max_error_, 1);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(keep_state_, 1);
    search_ = add_button(*buttons, "search", tr("&Search"), [this] { request_search(); });
    stop_ = add_button(*buttons, "stop_search", tr("S&top"), [this] { Q_EMIT stop_requested(); });

    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->addLayout(wanted);
    layout->addLayout(buttons);
    layout->addWidget(frontier_, 1);
    layout->addWidget(status_);
    return holder;
}

void PrecisionPanel::request_search() {
    bool is_number = false;
    requested_ = {max_error_->text().toDouble(&is_number), static_cast<SearchOptions::Goal>(goal_->currentIndex()),
                  keep_state_->isChecked()};
    if (is_number) {
        Q_EMIT search_requested(requested_);
    } else {
        Q_EMIT failed(tr("The largest error must be a number, like 0.01."));
    }
}

void PrecisionPanel::set_state(State state) {
    const bool idle = state == State::NoModel || state == State::Ready;
    for (QWidget* widget : std::initializer_list<QWidget*>{rules_, map_, max_error_, goal_, keep_state_, frontier_}) {
        widget->setEnabled(idle);
    }
    search_->setEnabled(state == State::Ready);
    stop_->setEnabled(state == State::Searching);
}

void PrecisionPanel::set_report(const PlanReport& report) {
    const Plan& plan = *report.plan;
    map_->set_plan(report.plan);
    const double error = error_model_.predict(plan.graph);
    frontier_->set_current(plan.total_bytes(), error);
    const auto size = [&](Arena arena) { return qt(format_bytes(plan.arenas[arena].bytes)); };
    QStringList sentences{tr("Predicted: %1 of arenas (weights %2, gradients %3, optimizer %4, activations %5), and a "
                             "gradient error of %6.")
                              .arg(qt(format_bytes(plan.total_bytes())), size(Arena::Weights), size(Arena::Gradients),
                                   size(Arena::Optimizer), size(Arena::Activations), QString::number(error, 'g', 2))};
    if (error > 0 && !error_model_.is_calibrated()) {
        sentences.append(tr("That is only an order of magnitude until a search has measured this model."));
    }
    if (plan.is_emulated()) {
        sentences.append(tr("This device emulates the policy's arithmetic."));
    }
    summary_->setText(sentences.join(' '));
}

void PrecisionPanel::show_search(const SearchResult& result) {
    error_model_ = result.model;
    frontier_->set_frontier(result.frontier, requested_.max_error);
    document_->replace(result.winner.policy, tr("the search"));
}

void PrecisionPanel::set_status(const QString& text) {
    status_->setText(text);
}

void PrecisionPanel::clear() {
    error_model_ = {};
    map_->set_plan(nullptr);
    frontier_->clear();
    summary_->clear();
    set_status(tr("The search takes its data and its budget from the Training panel."));
}

} // namespace vernier::views
