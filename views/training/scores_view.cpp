#include "views/training/scores_view.h"

#include "views/qt_string.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

namespace vernier::views {

ScoresView::ScoresView(QWidget* parent)
    : QWidget(parent),
      choices_(new QLineEdit),
      parts_(new Choice),
      page_(
          new FindingsPage("scores", tr("Have the run and its base answer the held-out prompts, and compare them."))) {
    choices_->setObjectName("score_choices");
    choices_->setAccessibleName(tr("Columns of multiple choice"));
    choices_->setPlaceholderText(tr("Columns of multiple choice"));
    choices_->setToolTip(option_tip("choices"));
    parts_->setObjectName("score_parts");
    parts_->setAccessibleName(tr("Findings"));
    connect(parts_, &QComboBox::currentIndexChanged, this,
            [this](int part) { page_->set_findings(part < 0 ? std::nullopt : std::optional(sections_.at(part))); });

    auto* controls = new QHBoxLayout;
    start_ = add_button(*controls, "score", tr("Score"), [this] { Q_EMIT score_requested(); });
    controls->addWidget(choices_, 1);
    controls->addWidget(parts_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(controls);
    page_->layout()->setContentsMargins({});
    layout->addWidget(page_, 1);
    clear();
}

std::string ScoresView::choices() const {
    return choices_->text().trimmed().toStdString();
}

void ScoresView::set_can_score(bool can) {
    start_->setEnabled(can);
}

void ScoresView::clear() {
    parts_->clear();
    parts_->hide();
    sections_.clear();
}

void ScoresView::add_section(const report::Section& section) {
    sections_.push_back(section);
    parts_->addItem(qt(section.heading));
    parts_->show();
}

} // namespace vernier::views
