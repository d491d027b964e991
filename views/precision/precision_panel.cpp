#include "views/precision/precision_panel.h"

#include "engine/core/units.h"
#include "engine/options/option_table.h"
#include "views/document/document.h"
#include "views/precision/frontier_plot.h"
#include "views/precision/rule_editor.h"
#include "views/precision/type_map.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

namespace vernier::views {

PrecisionPanel::PrecisionPanel(Document& document)
    : document_(&document),
      rules_(new RuleEditor(document.policy, document.focus)),
      bar_(rules_->make_policy_bar()),
      map_(new TypeMap(document.policy, document.focus)),
      heading_(named_label("precision_heading", "heading")),
      summary_(named_label("precision_summary", "note")),
      max_error_(new QLineEdit(QStringLiteral("0.01"))),
      file_size_(new QLineEdit),
      goal_(new Choice),
      keep_state_(new QCheckBox(tr("Keep fp32 state"))),
      frontier_(new FrontierPlot),
      status_(named_label("search_status", "note")) {
    QSplitter* upper = split(Qt::Horizontal, map_, make_search(), {8200, 4400});
    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addWidget(summary_);
    layout->addWidget(bar_);
    layout->addWidget(split(Qt::Vertical, upper, rules_, {4200, 1400}), 1);

    connect(rules_, &RuleEditor::failed, &document.requests, &Requests::complaint);
    connect(frontier_, &FrontierPlot::chosen, this, [this](const Policy& policy) {
        document_->policy.replace(policy, tr("choosing from the frontier"));
        document_->set_status(Activity::Searching,
                              tr("Click a point to apply that policy.")); // It spoke of the winner.
    });
    document.search.watch(this, [this] { frontier_->show_search(*document_->search); });
    document.outlook.watch(this, &PrecisionPanel::show_plan);
    document.can.watch(this, &PrecisionPanel::show_abilities);
    document.statuses.watch(this, [this] {
        const QString text = document_->status_of(Activity::Searching).text;
        status_->setText(text.isEmpty() ? tr("The search measures on your data, within your budget.") : text);
    });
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
    search_ = add_button(*buttons, "search", tr("&Search"), [this] {
        Q_EMIT document_->requests.search([this](RunOptions& options) { fill_in(options); });
    });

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
        Policy policy = document_->policy.policy();
        std::erase_if(policy.pins, [](const auto& pin) { return is_block(pin.second); });
        options.policy = policy;
        options.frozen_dtype.clear();
        return;
    }
    apply_flags(options, {{"max_error", max_error_->text().trimmed().toStdString()},
                          {"goal", goal_->currentData().toString().toStdString()}});
    options.keep_state = keep_state_->isChecked();
}

void PrecisionPanel::show_abilities() {
    for (QWidget* widget :
         std::initializer_list<QWidget*>{rules_, bar_, map_, max_error_, file_size_, goal_, keep_state_, frontier_}) {
        widget->setEnabled(document_->can->edit);
    }
    search_->setEnabled(document_->can->start);
}

void PrecisionPanel::show_plan() {
    const PlanPtr& plan = document_->outlook->report.plan;
    map_->set_plan(plan);
    if (!plan) {
        frontier_->clear_current();
        heading_->setText(tr("Open a model to see its types"));
        return show_text(*summary_, {});
    }
    const ErrorModel& model = document_->search->model;
    const auto bytes = [](const Plan& of) { return qt(format_bytes(of.total_bytes())); };
    const auto error = [&](const Plan& of) { return QString::number(model.predict(of.graph), 'g', 2); };
    const Plan& earlier = document_->earlier_plan ? *document_->earlier_plan : *plan;
    const auto changed = [&](const auto& figure) {
        return Words::predicted(figure(earlier) == figure(*plan) ? figure(*plan)
                                                                 : figure(earlier) + " → " + figure(*plan));
    };
    frontier_->set_current(plan->total_bytes(), model.predict(plan->graph));
    heading_->setText(Words::emulated(tr("Memory %1, error of the gradient %2").arg(changed(bytes), changed(error)),
                                      plan->is_emulated()));
    const auto size = [&](Arena arena) { return qt(format_bytes(plan->arenas[arena].bytes)); };
    QStringList sentences{
        tr("Of that, weights take %1, gradients %2, the optimizer %3 and activations %4.")
            .arg(size(Arena::Weights), size(Arena::Gradients), size(Arena::Optimizer), size(Arena::Activations))};
    if (model.predict(plan->graph) > 0 && !model.is_calibrated()) {
        sentences.append(tr("The error is only an order of magnitude until a search has measured this model."));
    }
    show_text(*summary_, sentences.join(' '));
}

} // namespace vernier::views
