#pragma once

#include "views/graph/box_looks.h"
#include "views/graph/diagram_layout.h"

#include <QFont>
#include <QPalette>

#include <set>

namespace vernier::views {

/// A diagram with its words and places: all that it takes to paint it, on any device.
struct Drawing {
    /// What lies at a point: a box, or else the innermost frame. In a box, that may be a parameter.
    struct Hit {
        Index box = Diagram::none;
        Index frame = Diagram::none;
        std::optional<ValueId> parameter;
    };

    Diagram diagram;
    std::vector<BoxLook> looks;
    DiagramLayout layout;
    QFont font;
    std::set<Index> marked_boxes;
    std::set<Index> marked_frames;

    /// For the layout. They are rounded up, so that most edits leave every box where it is.
    [[nodiscard]] std::vector<QSizeF> box_sizes() const;
    [[nodiscard]] Hit hit(QPointF point) const;
    /// Only what touches `area`. Far out, where text could not be read, it paints less.
    void paint(QPainter& painter, const QRectF& area, double scale, const QPalette& palette) const;
    /// In dark ink on white.
    [[nodiscard]] QByteArray svg() const;
};

} // namespace vernier::views
