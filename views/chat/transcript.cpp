#include "views/chat/transcript.h"

#include "views/theme.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QScrollBar>

namespace vernier::views {
namespace {

QFrame* framed(const char* role, const std::vector<QLabel*>& labels) {
    auto* frame = new QFrame;
    frame->setProperty("role", role);
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins(space::wide - space::tight, space::usual, space::wide - space::tight, space::usual);
    layout->setSpacing(space::tight);
    for (QLabel* label : labels) {
        label->setAlignment(Qt::AlignTop);
        label->setMinimumWidth(1); // Or one long word would widen the page.
        layout->addWidget(label, label->property("role").toString().isEmpty() ? 1 : 0);
    }
    return frame;
}

} // namespace

class Transcript::TurnView : public QWidget {
public:
    TurnView(const ChatLog::Turn& turn, bool has_tuned) {
        const QStringList titles{has_tuned ? Transcript::tr("Before the run") : Transcript::tr("The model as it is"),
                                 Transcript::tr("After the run")};
        auto* sides = new QHBoxLayout;
        for (const Speaker speaker : {Base, Tuned}) {
            const QString name = speaker == Base ? "before" : "after";
            replies_.at(speaker) = named_label("reply_" + name);
            notes_.at(speaker) = named_label("note_" + name, "caption");
            QFrame* card =
                framed("card", {plain_label(titles[speaker], "caption"), replies_.at(speaker), notes_.at(speaker)});
            sides->addWidget(card, 1);
            if (!(speaker == Base ? turn.has_base : has_tuned)) {
                card->hide();
            }
        }
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(0, 0, space::tight, space::usual);
        layout->addWidget(framed("message", {plain_label(turn.message)}));
        layout->addLayout(sides);
    }

    void show_replies(const ChatLog::Turn& turn) {
        for (const Speaker speaker : {Base, Tuned}) {
            replies_.at(speaker)->setText(turn.replies.at(speaker));
            show_text(*notes_.at(speaker), turn.notes.at(speaker));
        }
    }

private:
    std::array<QLabel*, 2> replies_{};
    std::array<QLabel*, 2> notes_{};
};

Transcript::Transcript(const Document& document) : document_(&document), column_(new QVBoxLayout) {
    setAccessibleName(tr("Conversation"));
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setWidget(new QWidget);
    widget()->setLayout(column_);
    column_->setContentsMargins({});
    column_->addStretch(1);
    QScrollBar* bar = verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this, [this, bar](int value) { follows_ = value == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this,
            [this, bar] { bar->setValue(follows_ ? bar->maximum() : bar->value()); });
    soon_.setSingleShot(true);
    soon_.setInterval(30);
    connect(&soon_, &QTimer::timeout, this, &Transcript::show_turns);
    document.chat.watch(this, [this] {
        if (!document_->chat->is_answering || turns_.size() != document_->chat->turns.size()) {
            show_turns();
        } else if (!soon_.isActive()) {
            soon_.start();
        }
    });
}

void Transcript::show_turns() {
    const std::vector<ChatLog::Turn>& turns = document_->chat->turns;
    for (; turns_.size() > turns.size(); turns_.pop_back()) {
        delete turns_.back();
    }
    while (turns_.size() < turns.size()) {
        turns_.push_back(new TurnView(turns[turns_.size()], document_->run->has_result));
        column_->insertWidget(column_->count() - 1, turns_.back());
        follows_ = true;
    }
    if (!turns.empty()) {
        turns_.back()->show_replies(turns.back());
    }
}

} // namespace vernier::views
