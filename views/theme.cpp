#include "views/theme.h"

#include "views/colors.h"

#include <QApplication>
#include <QStyle>
#include <QToolTip>

namespace vernier::views {
namespace {

struct Tones {
    QColor window, base, button, text, link;
};

QPalette palette_of(const Tones& tones) {
    QPalette palette(tones.button, tones.window); // That derives the bevels' shades.
    palette.setColor(QPalette::Base, tones.base);
    palette.setColor(QPalette::AlternateBase, blend(tones.base, tones.text, 0.04));
    palette.setColor(QPalette::ToolTipBase, tones.base);
    palette.setColor(QPalette::PlaceholderText, blend(tones.base, tones.text, 0.55));
    palette.setColor(QPalette::Highlight, colors::blue);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, tones.link);
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, tones.text);
        palette.setColor(QPalette::Disabled, role, blend(tones.window, tones.text, 0.45));
    }
    palette.setColor(QPalette::Disabled, QPalette::Base, tones.window);
    return palette;
}

} // namespace

QStringList theme_names() {
    return {"system", "light", "dark"};
}

void apply_theme(const QString& name) {
    static const QString desktops_style = QApplication::style()->name();
    static const QPalette desktops_palette = QApplication::palette();
    const bool is_own = name == "light" || name == "dark";
    const Tones tones = name == "dark" ? Tones{0x2B2D31, 0x1E1F22, 0x3A3D42, 0xE4E5E7, colors::sky}
                                       : Tones{0xEFF0F1, 0xFFFFFF, 0xF4F5F6, 0x1B1C1E, colors::blue};
    // Other styles may draw in colours of their own, whatever the palette.
    if (const QString style = is_own ? "fusion" : desktops_style; QApplication::style()->name() != style) {
        QApplication::setStyle(style);
    }
    QApplication::setPalette(is_own ? palette_of(tones) : desktops_palette);
    QToolTip::setPalette(QApplication::palette());
}

} // namespace vernier::views
