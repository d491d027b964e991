#include "views/notice.h"

#include "views/colors.h"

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
    constexpr int most_lines = 6; // The job's log has them all.
    QStringList lines = isHidden() ? QStringList() : text().split('\n');
    has_error_ = is_error || (has_error_ && !isHidden());
    if (!lines.contains(message)) {
        setText((lines.mid(std::max<qsizetype>(0, lines.size() - most_lines + 1)) << message).join('\n'));
    }
    show();
}

void Notice::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(has_error_ ? colors::vermilion : colors::orange, 2));
    painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), 3, 3);
    painter.end();
    QLabel::paintEvent(event);
}

} // namespace vernier::views
