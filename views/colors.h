#pragma once

#include "engine/core/dtype.h"

#include <QColor>

class QPixmap;

namespace vernier::views {

/// Okabe and Ito's palette, whose colours stay apart under every common colour blindness.
namespace colors {
inline constexpr QColor blue{0x00, 0x72, 0xB2};
inline constexpr QColor sky{0x56, 0xB4, 0xE9};
inline constexpr QColor green{0x00, 0x9E, 0x73};
inline constexpr QColor orange{0xE6, 0x9F, 0x00};
inline constexpr QColor vermilion{0xD5, 0x5E, 0x00};
inline constexpr QColor purple{0xCC, 0x79, 0xA7};
inline constexpr QColor yellow{0xF0, 0xE4, 0x42};
inline constexpr QColor grey{0x88, 0x88, 0x88};
/// What is picked, in every panel. No data has it, and it always comes as a heavy outline too.
inline constexpr QColor marked{0xE0, 0x1F, 0xB4};
} // namespace colors

/// The colour that lies `share` of the way from one to the other.
QColor blend(const QColor& from, const QColor& to, double share);
/// Tells the series of a plot apart.
QColor series_color(std::size_t index);
/// A square of the colour.
QPixmap swatch(const QColor& color);
/// Each type has one colour, in every panel.
QColor color_of(DType dtype);

} // namespace vernier::views
