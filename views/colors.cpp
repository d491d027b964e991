#include "views/colors.h"

#include <QPixmap>

#include <array>

namespace vernier::views {

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QColor series_color(std::size_t index) {
    constexpr std::array all{colors::blue,      colors::orange, colors::green, colors::purple,
                             colors::vermilion, colors::sky,    colors::grey};
    const QColor color = all.at(index % all.size());
    return index / all.size() % 2 == 0 ? color : color.darker(170);
}

QPixmap swatch(const QColor& color) {
    QPixmap square(12, 12);
    square.fill(color);
    return square;
}

QColor color_of(DType dtype) {
    switch (dtype) {
    case DType::TF32:
        return colors::green;
    case DType::BF16:
        return colors::sky;
    case DType::F16:
        return colors::orange;
    case DType::E4M3:
        return colors::purple;
    case DType::E5M2:
        return colors::vermilion;
    default:
        // From green to yellow as the bits grow fewer. No parameter is tf32.
        return is_block(dtype) ? blend(colors::yellow, colors::green, (bits_of(dtype) - 4.5) / 4) : colors::grey;
    }
}

} // namespace vernier::views
