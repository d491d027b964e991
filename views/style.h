#pragma once

#include "engine/precision/policy.h"

#include <QColor>
#include <QString>

#include <string_view>

class QCPAxis;
class QCPGraph;
class QCPScatterStyle;
class QCustomPlot;
class QLabel;
class QPen;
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

inline QString qt(std::string_view text) {
    return QString::fromUtf8(QByteArrayView(text));
}

/// So much of the way from one colour to another.
QColor blend(const QColor& from, const QColor& to, double share);
/// Tells the series of a plot apart.
QColor series_color(std::size_t index);
/// A square of the colour.
QPixmap swatch(const QColor& color);
/// Each type has one colour, in every panel.
QColor color_of(DType dtype);
QString label_of(Aspect aspect);

/// A label that never takes its text for markup, so it is safe for what users typed and for their file names.
QLabel* plain_label(const QString& text = {});

/// Draws a plot's axes and texts in the colours of the theme.
void apply_palette(QCustomPlot& plot);
void make_logarithmic(QCPAxis& axis, double base);

/// Where a figure comes from. In every plot, what is measured is solid, what is predicted is dashed or hollow, and what
/// is measured in emulated arithmetic is dotted or a triangle.
enum class Basis : std::uint8_t { Measured, Predicted, Emulated };

QPen line_for(Basis basis, const QColor& color, double width = 1);
QCPScatterStyle marker_for(Basis basis, const QColor& color, double size);
/// Makes a graph a set of points with no line.
void as_markers(QCPGraph& graph, const QString& name, const QCPScatterStyle& style);

} // namespace vernier::views
