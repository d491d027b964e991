#include "views/generation/prompt_panel.h"

#include "engine/options/option_table.h"
#include "views/growing_text.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace vernier::views {

PromptPanel::PromptPanel(QWidget* parent)
    : QWidget(parent),
      source_(new Choice),
      form_(new Choice),
      prompt_(new QPlainTextEdit),
      output_(new GrowingText("continuation", tr("Continuation"))),
      warnings_(plain_label()),
      status_(plain_label()) {
    source_->setObjectName("generate_from");
    form_->setObjectName("prompt_form");
    form_->addItem(tr("As the model was tuned"), "auto");
    form_->addItem(tr("Text"), "prompt");
    form_->addItem(tr("Token ids, like 1,2,3"), "ids");
    form_->addItem(tr("A chat message"), "chat");
    form_->addItem(tr("A conversation"), "conversation");
    for (QComboBox* box : {source_, form_}) {
        connect(box, &QComboBox::activated, this, &PromptPanel::forget_conversation);
    }
    prompt_->setObjectName("prompt");
    prompt_->setAccessibleName(tr("Prompt"));
    prompt_->setPlaceholderText(tr("Type the start of a text, and press Generate (Ctrl+Enter)."));
    prompt_->setTabChangesFocus(true);
    output_->setPlaceholderText(tr("The model's continuation appears here."));
    status_->setObjectName("generate_status");
    warnings_->hide();

    auto* texts = new QVBoxLayout;
    texts->addWidget(prompt_, 1);
    texts->addWidget(output_, 2);
    texts->addWidget(warnings_);
    texts->addWidget(status_);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(make_controls());
    layout->addLayout(texts, 1);
    update_buttons();
}

QWidget* PromptPanel::make_controls() {
    auto* fields = new QFormLayout;
    fields->addRow(tr("From"), source_);
    fields->addRow(tr("Prompt"), form_);
    for (const auto& [key, label] : {std::pair{"max_new", tr("New tokens")},
                                     {"temperature", tr("Temperature")},
                                     {"top_k", tr("Top-k")},
                                     {"top_p", tr("Top-p")},
                                     {"min_p", tr("Min-p")},
                                     {"repetition_penalty", tr("Repetition penalty")},
                                     {"seed", tr("Seed")},
                                     {"stop_ids", tr("Stop ids")}}) {
        QLineEdit* field = fields_[key] = new QLineEdit;
        field->setObjectName("generate_" + qt(key));
        field->setToolTip(option_tip(key));
        fields->addRow(label, field);
    }
    auto* buttons = new QHBoxLayout;
    generate_ = add_button(*buttons, "generate_start", tr("Generate"), [this] { Q_EMIT generate_requested(); });
    generate_->setShortcut(QKeySequence(Qt::CTRL | Qt::Key_Return));
    stop_ = add_button(*buttons, "generate_stop", tr("S&top"), [this] { Q_EMIT stop_requested(); });

    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins({});
    column->addLayout(fields);
    column->addLayout(buttons);
    column->addStretch();
    return controls;
}

void PromptPanel::set_sources(const std::string& model, const std::string& run) {
    if (std::exchange(sources_, {model, run}) == std::pair(model, run)) {
        return;
    }
    if (is_running_) {
        Q_EMIT stop_requested();
    }
    turns_.clear();
    message_.clear();
    source_->clear();
    if (!run.empty()) {
        source_->addItem(tr("The run's saved model"), qt(run));
    }
    if (!model.empty()) {
        source_->addItem(run.empty() ? tr("The open model") : tr("The model before the run"), qt(model));
    }
    update_buttons();
}

void PromptPanel::fill_in(RunOptions& options) const {
    const QString form = form_->currentData().toString();
    options.chat = form == "chat" || converses();
    options.raw = form == "prompt";
    std::map<std::string, std::string> flags{{"model", source_->currentData().toString().toStdString()},
                                             {form == "ids" ? "ids" : "prompt", prompt_->toPlainText().toStdString()}};
    for (const auto& [key, field] : fields_) {
        if (const QString typed = field->text().trimmed(); !typed.isEmpty()) {
            flags[key] = typed.toStdString();
        }
    }
    apply_flags(options, flags);
}

bool PromptPanel::converses() const {
    return form_->currentData() == "conversation";
}

void PromptPanel::forget_conversation() {
    if (!std::exchange(turns_, {}).empty()) {
        output_->clear();
    }
}

void PromptPanel::begin() {
    if (turns_.empty()) {
        output_->clear();
    }
    reply_.clear();
    if (converses()) {
        message_ = prompt_->toPlainText().toStdString();
        output_->add(QString(turns_.empty() ? "" : "\n\n") + "> " + qt(message_) + "\n\n");
    }
    warnings_->hide();
    set_status(tr("Starting…"));
    is_running_ = true;
    update_buttons();
}

void PromptPanel::append(const QString& text) {
    output_->add(text);
    reply_ += text.toStdString();
    set_status(tr("Generating…"));
}

void PromptPanel::show_warning(const QString& message) {
    warnings_->setText(warnings_->isHidden() ? message : warnings_->text() + '\n' + message);
    warnings_->show();
}

void PromptPanel::set_status(const QString& text) {
    status_->setText(text);
}

void PromptPanel::end(const QString& status) {
    if (!message_.empty() && !reply_.empty()) {
        turns_.emplace_back(message_, reply_);
        prompt_->clear();
    }
    message_.clear();
    set_status(status);
    is_running_ = false;
    update_buttons();
}

void PromptPanel::update_buttons() {
    generate_->setEnabled(!is_running_ && source_->count() > 0);
    stop_->setEnabled(is_running_);
}

} // namespace vernier::views
