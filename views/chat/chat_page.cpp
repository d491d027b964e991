#include "views/chat/chat_page.h"

#include "views/chat/transcript.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/words.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QPushButton>

namespace vernier::views {

ChatPage::ChatPage(Document& document)
    : document_(&document), with_base_(new QCheckBox(tr("Beside the base"))), message_(new QPlainTextEdit) {
    message_->setObjectName("message");
    message_->setAccessibleName(tr("Message"));
    message_->setPlaceholderText(tr("Type a message. Enter sends it, and Shift+Enter begins a new line."));
    message_->setTabChangesFocus(true);
    message_->setFixedHeight(3 * fontMetrics().lineSpacing() + space::wide);
    message_->installEventFilter(this);
    auto* input = new QHBoxLayout;
    input->addWidget(message_, 1);
    send_ = add_button(*input, "send", tr("Send"), [this] { send(); });
    stop_ = add_button(*input, "hush", tr("S&top"), [this] { Q_EMIT document_->requests.hush(); });

    QWidget* sampling = make_sampling();
    QVBoxLayout* layout = page_layout(*this);
    layout->addLayout(make_controls(sampling));
    layout->addWidget(sampling);
    layout->addWidget(new Transcript(document), 1);
    layout->addWidget(status_);
    layout->addLayout(input);
    document.chat.watch(this, &ChatPage::show_state);
    document.can.watch(this, &ChatPage::show_state);
}

QLayout* ChatPage::make_controls(QWidget* sampling) {
    form_->setObjectName("prompt_form");
    form_->setAccessibleName(tr("Kind of prompt"));
    // In the order of ChatRequest::Form.
    form_->addItems(
        {tr("As suits the model"), tr("A conversation"), tr("Text to continue"), tr("Token ids, like 1,2,3")});
    with_base_->setObjectName("with_base");
    with_base_->setChecked(true);
    auto* row = new QHBoxLayout;
    row->addWidget(heading_, 1);
    row->addWidget(with_base_);
    row->addWidget(form_);
    QPushButton* unfold =
        add_button(*row, "sampling", tr("Sampling"), [sampling] { sampling->setVisible(sampling->isHidden()); });
    unfold->setCheckable(true);
    add_button(*row, "new_chat", tr("New chat"), [this] { Q_EMIT document_->requests.new_chat(); });
    return row;
}

QWidget* ChatPage::make_sampling() {
    auto* holder = new QWidget;
    auto* grid = new QGridLayout(holder);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(0);
    for (const char* key :
         {"max_new", "temperature", "top_k", "top_p", "min_p", "repetition_penalty", "seed", "stop_ids"}) {
        const auto column = static_cast<int>(sampling_.size());
        QLineEdit* field = sampling_[key] = new QLineEdit;
        field->setObjectName("chat_" + qt(key));
        field->setAccessibleName(OptionsDocument::label_of(key));
        field->setPlaceholderText(tr("default"));
        field->setToolTip(option_tip(key));
        grid->addWidget(plain_label(field->accessibleName(), "caption"), 0, column);
        grid->addWidget(field, 1, column);
    }
    holder->hide();
    return holder;
}

void ChatPage::show_state() {
    const Abilities& can = *document_->can;
    const ChatLog& chat = *document_->chat;
    const bool has_run = document_->run->has_result;
    heading_->setText(has_run                     ? tr("Chat with the result")
                      : document_->model->empty() ? tr("Choose a model first")
                                                  : tr("Chat with %1").arg(Words::short_name(*document_->model)));
    with_base_->setVisible(has_run);
    const QString why_not = can.running ? tr("A job has the machine now.") : tr("This model writes no text.");
    show_text(*status_, can.chat || document_->model->empty() ? chat.status : why_not);
    send_->setEnabled(can.chat && !chat.is_answering);
    send_->setHidden(chat.is_answering);
    stop_->setVisible(chat.is_answering);
}

void ChatPage::send() {
    const QString message = message_->toPlainText();
    if (message.isEmpty() || !send_->isEnabled()) {
        return;
    }
    ChatRequest request{static_cast<ChatRequest::Form>(form_->currentIndex()), with_base_->isChecked()};
    for (const auto& [key, field] : sampling_) {
        if (const QString typed = field->text().trimmed(); !typed.isEmpty()) {
            request.flags[key] = typed.toStdString();
        }
    }
    Q_EMIT document_->requests.say(message, request);
    if (document_->chat->is_answering) {
        message_->clear();
    }
    message_->setFocus();
}

bool ChatPage::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto* key = event->type() == QEvent::KeyPress ? dynamic_cast<QKeyEvent*>(event) : nullptr;
    const bool sends = key != nullptr && (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) &&
                       !key->modifiers().testFlag(Qt::ShiftModifier);
    if (sends) {
        send();
    }
    return sends;
}

void ChatPage::showEvent(QShowEvent* /*event*/) {
    // Unless the arrow keys are taking the user through the pages.
    if (QGuiApplication::mouseButtons() != Qt::NoButton ||
        dynamic_cast<QAbstractItemView*>(QApplication::focusWidget()) == nullptr) {
        message_->setFocus();
    }
}

} // namespace vernier::views
