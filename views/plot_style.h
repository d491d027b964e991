#pragma once

#include <QColor>
#include <QString>

#include <cstdint>

class QCPAxis;
class QCPGraph;
class QCPScatterStyle;
class QCustomPlot;
class QPen;

namespace vernier::views {

/// Draws a plot's axes and texts in the colours of the theme.
void apply_palette(QCustomPlot& plot);

void make_logarithmic(QCPAxis& axis, double base);
/// Makes an axis logarithmic, with marks like "4 MiB".
void make_bytes(QCPAxis& axis);
void tick_whole_numbers(QCPAxis& axis);
/// For a logarithmic axis, so the room at each end is a factor.
void fit_to_data(QCPAxis& axis, double room_below, double room_above);

/// Where a figure comes from. In every plot, what is measured is solid, what is predicted is dashed or hollow, and what
/// is measured in emulated arithmetic is dotted or a triangle.
enum class Basis : std::uint8_t { Measured, Predicted, Emulated };

QPen line_for(Basis basis, const QColor& color, double width = 1);
QCPScatterStyle marker_for(Basis basis, const QColor& color, double size);
/// Makes a graph a set of points with no line.
void as_markers(QCPGraph& graph, const QString& name, const QCPScatterStyle& style);

} // namespace vernier::views
