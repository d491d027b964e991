#pragma once

#include <QPointF>

#include <optional>

class QKeyEvent;

namespace vernier::views {

/// Whether the pointer has moved too far for a click.
bool is_a_drag(QPointF pressed_at, QPointF now);

/// What an arrow key, plus or minus does to a view.
struct KeyMove {
    QPointF pan; ///< As a share of the view's size.
    double zoom = 1;
};

/// None for any other key.
std::optional<KeyMove> key_move(const QKeyEvent& event);

} // namespace vernier::views
