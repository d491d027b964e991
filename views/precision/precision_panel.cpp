#include "views/precision/precision_panel.h"

#include "engine/core/units.h"
#include "engine/options/option_table.h"
#include "views/precision/frontier_plot.h"
#include "views/precision/rule_editor.h"
#include "views/precision/type_map.h"
#include "views/qt_string.h"
#include "views/widgets.h"

namespace vernier::views {

PrecisionPanel::PrecisionPanel(PolicyDocument& document, Focus& focus, QWidget* parent)
    : QWidget(parent),
      document_(&document),
      rules_(new RuleEditor(document, focus)),
      map_(new TypeMap(document, focus)),
      summary_(plain_label()),
      max_error_(new QLineEdit(QStringLiteral("0.01"))),
      file_size_(new QLineEdit),
      goal_(new Choice),
      keep_state_(new QCheckBox(tr("Keep fp32 state"))),
      frontier_(new FrontierPlot),
      status_(plain_label()) {
    summary_->setObjectName("precision_summary");
    status_->setObjectName("search_status");
    QSplitter* lower = split(Qt::Horizontal, map_, make_search(), {8200, 4400});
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
    connect(document_, &PolicyDocument::edited, this, [this] {
        if (error_model_.is_calibrated()) {
            set_status(tr("Click a point to apply that policy.")); // What it said was about the winner.
        }
    });
    clear();
    set_state(State::Editable);
}

QWidget* PrecisionPanel::make_search() {
    max_error_->setObjectName("max_error");
    max_error_->setAccessibleName(tr("Largest error"));
    max_error_->setToolTip(tr("The relative L2 error of the gradient against fp32"));
    goal_->addItem(tr("Smallest"), "smallest");
    goal_->addItem(tr("Fastest"), "fastest");
    goal_->addItem(tr("Best bits"), "bits");
    goal_->setObjectName("goal");
    goal_->setAccessibleName(tr("Goal"));
    keep_state_->setToolTip(tr("Keep masters, gradients and moments in fp32"));
    auto* wanted = new QHBoxLayout;
    wanted->addWidget(goal_);
    auto* limit = new QLabel;
    wanted->addWidget(limit);
    wanted->addWidget(max_error_, 1);
    wanted->addWidget(file_size_, 1);
    file_size_->setObjectName("file_size");
    file_size_->setAccessibleName(tr("Size of the GGUF file"));
    file_size_->setPlaceholderText(tr("2GiB, or empty for the budget"));
    const auto follow_goal = [this, limit] {
        limit->setText(seeks_bits() ? tr("for a file of") : tr("with an error within"));
        file_size_->setVisible(seeks_bits());
        max_error_->setHidden(seeks_bits());
        keep_state_->setHidden(seeks_bits());
    };
    connect(goal_, &QComboBox::currentIndexChanged, this, follow_goal);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(keep_state_, 1);
    search_ = add_button(*buttons, "search", tr("&Search"), [this] { Q_EMIT search_requested(); });
    stop_ = add_button(*buttons, "stop_search", tr("S&top"), [this] { Q_EMIT stop_requested(); });

    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->addLayout(wanted);
    layout->addLayout(buttons);
    layout->addWidget(frontier_, 1);
    layout->addWidget(status_);
    follow_goal();
    return holder;
}

bool PrecisionPanel::seeks_bits() const {
    return goal_->currentData() == "bits";
}

void PrecisionPanel::fill_in(RunOptions& options) const {
    if (seeks_bits()) {
        if (const QString size = file_size_->text().trimmed(); !size.isEmpty() || !options.budget) {
            apply_flags(options, {{"file_size", size.toStdString()}});
        }
        // It would have nothing to choose after an earlier search.
        Policy policy = document_->policy();
        std::erase_if(policy.pins, [](const auto& pin) { return is_block(pin.second); });
        options.policy = policy;
        options.frozen_dtype.clear();
        return;
    }
    apply_flags(options, {{"max_error", max_error_->text().trimmed().toStdString()},
                          {"goal", goal_->currentData().toString().toStdString()}});
    options.keep_state = keep_state_->isChecked();
}

void PrecisionPanel::set_state(State state) {
    const bool can_edit = state != State::Searching && state != State::Locked;
    for (QWidget* widget :
         std::initializer_list<QWidget*>{rules_, map_, max_error_, file_size_, goal_, keep_state_, frontier_}) {
        widget->setEnabled(can_edit);
    }
    search_->setEnabled(state == State::Ready);
    stop_->setEnabled(state == State::Searching);
}

void PrecisionPanel::load_policy_file(const QString& path) {
    rules_->load(path);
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

void PrecisionPanel::clear_report() {
    map_->set_plan(nullptr);
    frontier_->clear_current();
    summary_->clear();
}

void PrecisionPanel::show_search(const SearchResult& result) {
    error_model_ = result.model;
    frontier_->show_search(result);
    document_->replace(result.winner.policy, tr("the search"));
}

void PrecisionPanel::set_status(const QString& text) {
    status_->setText(text);
}

void PrecisionPanel::clear() {
    error_model_ = {};
    frontier_->show_search({});
    clear_report();
    set_status(tr("The search takes its data and its budget from the Training panel."));
}

} // namespace vernier::views
