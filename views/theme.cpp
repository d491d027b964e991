#include "views/theme.h"

#include "views/colors.h"

#include <QApplication>
#include <QFile>
#include <QStyle>
#include <QSvgRenderer>
#include <QToolTip>
#include <QWidget>

namespace vernier::views {
namespace {

constexpr double small_size = 0.87;
constexpr double large_size = 1.35;

const Theme light_theme{0xFAFBFC, 0xFFFFFF, 0xF0F2F5, 0xD5D9E0, 0x1A1F29, 0x626A78,
                        0x0B6BCB, 0x0B6BCB, 0xE0EDFB, 0x00805E, 0xA86A00, 0xC43E1C};
const Theme dark_theme{0x1E2128, 0x16181D, 0x262A32, 0x3D434F, 0xE6E8EC, 0x9AA2B1,
                       0x2B78D4, 0x74B6FF, 0x22374F, 0x3CC79A, 0xF0B440, 0xFF8A6B};
const Theme* present_theme = &light_theme;

QByteArray resource(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette palette_of(const Theme& own) {
    QPalette palette(own.side, own.window); // That derives the bevels' shades.
    palette.setColor(QPalette::Base, own.paper);
    palette.setColor(QPalette::AlternateBase, blend(own.paper, own.ink, 0.04));
    palette.setColor(QPalette::ToolTipBase, own.paper);
    palette.setColor(QPalette::PlaceholderText, own.faint);
    palette.setColor(QPalette::Mid, own.line);
    palette.setColor(QPalette::Highlight, own.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, own.link);
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, own.ink);
        palette.setColor(QPalette::Disabled, role, blend(own.window, own.ink, 0.45));
    }
    palette.setColor(QPalette::Disabled, QPalette::Base, own.window);
    return palette;
}

QString style_sheet_of(const Theme& own) {
    QString sheet = resource(":/theme.qss");
    for (const auto& [name, color] : {std::pair{"@paper", own.paper},
                                      {"@side", own.side},
                                      {"@line", own.line},
                                      {"@ink", own.ink},
                                      {"@faint", own.faint},
                                      {"@accent", own.accent},
                                      {"@link", own.link},
                                      {"@tint", own.tint},
                                      {"@bad", own.bad}}) {
        sheet.replace(name, color.name());
    }
    const auto points = [](double size) { return QString::number(size * QApplication::font().pointSizeF()) + "pt"; };
    return sheet.replace("@small", points(small_size)).replace("@large", points(large_size));
}

} // namespace

QColor Theme::of(Verdict verdict) const {
    return std::array{faint, good, doubtful, bad}.at(static_cast<std::size_t>(verdict));
}

QStringList theme_names() {
    return {"system", "light", "dark"};
}

void apply_theme(const QString& name) {
    static const bool desktop_is_dark = [] {
        const bool is_dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
        QApplication::setStyle("fusion"); // Others may draw in colours of their own, whatever the palette.
        return is_dark;
    }();
    present_theme = name == "dark" || (name != "light" && desktop_is_dark) ? &dark_theme : &light_theme;
    QWidgetList dressed = QApplication::topLevelWidgets();
    dressed.removeIf([](const QWidget* window) { return window->styleSheet().isEmpty(); });
    for (QWidget* window : dressed) {
        window->setStyleSheet({}); // Under a style sheet, a widget keeps the palette that it had.
    }
    QApplication::setPalette(palette_of(theme()));
    QToolTip::setPalette(QApplication::palette());
    for (QWidget* window : dressed) {
        dress(*window);
    }
}

void dress(QWidget& window) {
    window.setStyleSheet(style_sheet_of(theme()));
}

const Theme& theme() {
    return *present_theme;
}

QFont small_font(QFont usual) {
    usual.setPointSizeF(small_size * usual.pointSizeF());
    return usual;
}

QFont strong_font(QFont usual) {
    usual.setWeight(QFont::DemiBold);
    return usual;
}

void set_role(QWidget& widget, const char* role) {
    if (widget.property("role").toString() != role) {
        widget.setProperty("role", role);
        widget.style()->unpolish(&widget);
        widget.style()->polish(&widget);
    }
}

void paint_icon(QPainter& painter, const QString& name, const QRectF& area, const QColor& color) {
    QSvgRenderer(resource(":/icons/" + name + ".svg").replace("currentColor", color.name().toLatin1()))
        .render(&painter, area);
}

} // namespace vernier::views
