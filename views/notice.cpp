#include "views/notice.h"

#include "views/style.h"

#include <QPainter>

namespace vernier::views {

Notice::Notice() {
    setTextFormat(Qt::PlainText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setWordWrap(true);
    setContentsMargins(8, 6, 8, 6);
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
