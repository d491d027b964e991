#include "views/notice.h"

#include "views/colors.h"
#include "views/theme.h"

#include <QCoreApplication>
#include <QPainter>
#include <QToolButton>

namespace vernier::views {

Notice::Notice() {
    setTextFormat(Qt::PlainText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setWordWrap(true);
    auto* dismiss = new QToolButton(this);
    dismiss->setObjectName("dismiss");
    dismiss->setText(QStringLiteral("×"));
    dismiss->setAccessibleName(QCoreApplication::translate("Notice", "Dismiss"));
    dismiss->setAutoRaise(true);
    dismiss->resize(22, 22);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    setContentsMargins(8 + dismiss->width(), 6, 8, 6);
    dismiss->move(4, 3);
    hide();
}

void Notice::add(const QString& message, bool is_error) {
    constexpr int most_messages = 6; // The job's log has them all.
    if (isHidden()) {
        messages_.clear();
        has_error_ = false;
    }
    has_error_ = has_error_ || is_error;
    if (!messages_.contains(message)) {
        messages_ << message;
    }
    if (messages_.size() > most_messages) {
        messages_.removeFirst();
    }
    setText(messages_.join('\n'));
    show();
}

void Notice::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    const QColor color = theme().of(has_error_ ? Verdict::Bad : Verdict::Doubtful);
    painter.fillRect(rect(), blend(theme().window, color, 0.13));
    painter.fillRect(0, 0, 3, height(), color);
    painter.end();
    QLabel::paintEvent(event);
}

} // namespace vernier::views
