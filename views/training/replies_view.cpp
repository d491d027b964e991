#include "views/training/replies_view.h"

#include "views/growing_text.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace vernier::views {

RepliesView::RepliesView(QWidget* parent)
    : QWidget(parent),
      prompt_(new QLineEdit),
      chat_(new QCheckBox(tr("As a chat message"))),
      replies_{new GrowingText("reply_before", tr("Before the run")),
               new GrowingText("reply_after", tr("After the run"))},
      status_(plain_label()) {
    prompt_->setObjectName("replies_prompt");
    prompt_->setAccessibleName(tr("Prompt"));
    prompt_->setPlaceholderText(tr("Once the run has saved its model, type a prompt and press Enter."));
    chat_->setObjectName("replies_chat");
    chat_->setChecked(true);
    status_->setObjectName("replies_status");

    auto* controls = new QHBoxLayout;
    controls->addWidget(prompt_, 1);
    controls->addWidget(chat_);
    compare_ = add_button(*controls, "compare_replies", tr("Compare"), [this] { Q_EMIT compare_requested(); });
    stop_ = add_button(*controls, "stop_replies", tr("Stop"), [this] { Q_EMIT stop_requested(); });
    connect(prompt_, &QLineEdit::returnPressed, compare_, &QPushButton::click);

    auto* sides = new QHBoxLayout;
    for (GrowingText* reply : replies_) {
        sides->addWidget(titled({plain_label(reply->accessibleName())}, reply));
    }
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(controls);
    layout->addLayout(sides, 1);
    layout->addWidget(status_);
    clear();
}

void RepliesView::fill_in(RunOptions& options) const {
    options.prompt = prompt_->text().toStdString();
    options.chat = chat_->isChecked();
    options.raw = !options.chat;
}

void RepliesView::set_state(bool can_compare, bool is_comparing) {
    compare_->setEnabled(can_compare && !is_comparing);
    stop_->setEnabled(is_comparing);
}

void RepliesView::clear() {
    for (GrowingText* reply : replies_) {
        reply->clear();
    }
    set_status({});
}

void RepliesView::append(Side side, const QString& text) {
    replies_.at(static_cast<std::size_t>(side))->add(text);
}

void RepliesView::set_status(const QString& text) {
    status_->setText(text);
    status_->setVisible(!text.isEmpty());
}

} // namespace vernier::views
