#include "views/gestures.h"

#include <QKeyEvent>

#include <map>

namespace vernier::views {

bool is_a_drag(QPointF pressed_at, QPointF now) {
    return (now - pressed_at).manhattanLength() > 3;
}

std::optional<KeyMove> key_move(const QKeyEvent& event) {
    constexpr double pan = 0.1;
    constexpr double zoom = 1.25;
    const std::map<int, KeyMove> moves{{Qt::Key_Left, {{-pan, 0}}},    {Qt::Key_Right, {{pan, 0}}},
                                       {Qt::Key_Up, {{0, -pan}}},      {Qt::Key_Down, {{0, pan}}},
                                       {Qt::Key_Plus, {{}, zoom}},     {Qt::Key_Equal, {{}, zoom}},
                                       {Qt::Key_Minus, {{}, 1 / zoom}}};
    return moves.contains(event.key()) ? std::optional(moves.at(event.key())) : std::nullopt;
}

} // namespace vernier::views
