#include "views/growing_text.h"

#include <QScrollBar>

namespace vernier::views {

GrowingText::GrowingText(const QString& name, const QString& title) {
    setObjectName(name);
    setAccessibleName(title);
    setReadOnly(true);
    setUndoRedoEnabled(false);
}

void GrowingText::add(const QString& text) {
    QScrollBar* bar = verticalScrollBar();
    const bool follows = bar->value() == bar->maximum();
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.insertText(text);
    if (follows) {
        bar->setValue(bar->maximum());
    }
}

} // namespace vernier::views
