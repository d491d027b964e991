#include "views/data/data_tokens.h"

#include "views/colors.h"
#include "views/qt_string.h"

namespace vernier::views {
namespace {

/// A control character gets its picture, so that its token has something to colour.
QString visible(const std::string& piece) {
    constexpr char16_t first_picture = 0x2400;
    QString shown;
    for (const QChar c : qt(piece)) {
        if (c == '\n') {
            shown += QStringLiteral("↵\n");
        } else {
            shown += c < u' ' ? QChar(first_picture + c.unicode()) : c;
        }
    }
    return shown;
}

QTextCharFormat format_of(bool is_target, bool is_odd) {
    QColor shade = is_target ? colors::sky : colors::grey;
    shade.setAlpha((is_target ? 70 : 15) + (is_odd ? 60 : 0));
    QTextCharFormat format;
    format.setBackground(shade);
    format.setFontUnderline(is_target);
    format.setUnderlineColor(colors::blue);
    return format;
}

} // namespace

DataTokens::DataTokens(QWidget* parent) : QTextEdit(parent) {
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setAccessibleName(tr("The tokens of the selected row"));
}

void DataTokens::show_row(const ShownRow& row) {
    clear();
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (std::size_t i = 0; i < row.pieces.size(); ++i) {
        if (const std::string_view answer = row.answer_at(i); !answer.empty()) {
            QTextCharFormat title;
            title.setFontWeight(QFont::Bold);
            cursor.insertText("\n\n" + (answer == "chosen" ? tr("Chosen") : tr("Rejected")) + '\n', title);
        }
        QTextCharFormat format = format_of(row.is_target(i), i % 2 == 1);
        format.setToolTip(tr("position %1, id %2").arg(i).arg(row.ids[i]));
        cursor.insertText(visible(row.pieces[i]), format);
    }
    if (row.lost_tokens > 0) {
        QTextCharFormat note;
        note.setForeground(colors::vermilion);
        note.setFontItalic(true);
        cursor.insertText(tr(" … truncated tokens: %L1").arg(row.lost_tokens), note);
    }
    cursor.endEditBlock();
    moveCursor(QTextCursor::Start);
}

} // namespace vernier::views
