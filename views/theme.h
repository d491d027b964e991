#pragma once

// The window's look: one small set of spacings, type sizes and colours. resources/theme.qss applies them.

#include <QColor>
#include <QFont>
#include <QStringList>

class QPainter;
class QWidget;

namespace vernier::views {

namespace space {
inline constexpr int tight = 4;
inline constexpr int usual = 8;
inline constexpr int wide = 16;
} // namespace space

/// What a figure or a state amounts to.
enum class Verdict : std::uint8_t { None, Good, Doubtful, Bad };

struct Theme {
    QColor window, paper, side, line, ink, faint, accent, link, tint, good, doubtful, bad;

    [[nodiscard]] QColor of(Verdict verdict) const;
};

/// "system", "light" and "dark".
QStringList theme_names();
/// Gives the whole application that theme, at once. "system" is the one that is nearer to the desktop's.
void apply_theme(const QString& name);
const Theme& theme();
/// Gives a window the style sheet. Call it once the window is built: under one, each new parent restyles all below it.
void dress(QWidget& window);

QFont small_font(QFont usual);
QFont strong_font(QFont usual);
/// One of the roles that the style sheet knows, or none.
void set_role(QWidget& widget, const char* role);
/// One of resources/icons.
void paint_icon(QPainter& painter, const QString& name, const QRectF& area, const QColor& color);

} // namespace vernier::views
