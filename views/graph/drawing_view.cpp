#include "views/graph/drawing_view.h"

#include "views/gestures.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace vernier::views {
namespace {

constexpr double margin = 12;
constexpr double most_scale = 3;

} // namespace

DrawingView::DrawingView(QWidget* parent) : QWidget(parent) {
    setObjectName("drawing");
    setAccessibleName(tr("The drawing of the graph"));
    setAccessibleDescription(tr("The arrow keys go from box to box, Enter folds or unfolds, and plus and minus zoom."));
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(200, 150);
}

void DrawingView::set_drawing(Drawing drawing) {
    drawing_ = std::move(drawing);
    message_.clear();
    minimap_ = {};
    if (is_at_start_ && !drawing_.layout.boxes.empty()) {
        show_start();
    }
    update();
}

void DrawingView::set_message(const QString& text) {
    set_drawing({});
    message_ = text;
}

void DrawingView::set_marks(std::set<Index> boxes, std::set<Index> frames) {
    drawing_.marked_boxes = std::move(boxes);
    drawing_.marked_frames = std::move(frames);
    minimap_ = {};
    update();
}

QRectF DrawingView::in_sight() const {
    return {point_at({0, 0}), point_at(QPointF(width(), height()))};
}

double DrawingView::scale_for_all() const {
    const QRectF& whole = drawing_.layout.whole;
    return std::min({(width() - 2 * margin) / whole.width(), (height() - 2 * margin) / whole.height(), 1.0});
}

void DrawingView::show_all() {
    scale_ = scale_for_all();
    pin(drawing_.layout.whole.center(), rect().center());
}

void DrawingView::show_start() {
    constexpr double readable = 0.35;
    const DiagramLayout& layout = drawing_.layout;
    if (layout.boxes.empty() || scale_for_all() >= readable) {
        show_all();
        is_at_start_ = true;
        return;
    }
    scale_ = 0.85;
    const bool is_narrow = layout.whole.width() * scale_ < width();
    const QRectF first = std::ranges::min(layout.boxes, {}, &QRectF::top);
    pin({(is_narrow ? layout.whole : first).center().x(), layout.whole.top()}, {width() / 2.0, margin});
}

void DrawingView::bring_into_sight(const QRectF& area) {
    if (const QRectF seen = in_sight(); !seen.contains(area) && !area.contains(seen.center())) {
        const bool keeps_across = seen.left() <= area.left() && area.right() <= seen.right();
        const double half = std::min(area.height(), seen.height() - 2 * margin) / 2;
        // In the middle, unless that would leave the view empty past an end of the drawing.
        const QRectF& whole = drawing_.layout.whole;
        const double reach = std::min(seen.height() / 2 - margin, whole.height() / 2);
        const double y = std::max(whole.top() + reach, std::min(area.top() + half, whole.bottom() - reach));
        pin({keeps_across ? seen.center().x() : area.center().x(), y}, QRectF(rect()).center());
    }
}

void DrawingView::pin(QPointF point, QPointF pixel) {
    is_at_start_ = false;
    // Some of the drawing always stays in sight.
    const QRectF& whole = drawing_.layout.whole;
    const QPointF wanted = pixel - point * scale_;
    const auto held = [&](double origin, double least, double most, int size) {
        return std::clamp(origin, std::min(size / 4.0, 40.0) - most * scale_,
                          size - std::min(size / 4.0, 40.0) - least * scale_);
    };
    origin_ = {held(wanted.x(), whole.left(), whole.right(), width()),
               held(wanted.y(), whole.top(), whole.bottom(), height())};
    update();
}

void DrawingView::zoom(double factor, QPointF about_pixel) {
    const QPointF point = point_at(about_pixel);
    scale_ = std::clamp(scale_ * factor, scale_for_all() / 2, most_scale);
    pin(point, about_pixel);
}

QRect DrawingView::minimap_area() const {
    const QRectF& whole = drawing_.layout.whole;
    if (drawing_.layout.boxes.empty() || in_sight().contains(whole)) {
        return {};
    }
    const QSize most(std::min(width() / 5, 160), std::min(height() - 16, 360));
    const QSize size = whole.size().scaled(most, Qt::KeepAspectRatio).toSize().expandedTo({40, 30});
    return {QPoint(width() - size.width() - 8, 8), size};
}

/// A very long drawing is stretched, so that its map can still be hit.
QTransform DrawingView::to_minimap() const {
    const QRectF& whole = drawing_.layout.whole;
    const QSize size = minimap_area().size();
    return QTransform::fromScale(size.width() / whole.width(), size.height() / whole.height())
        .translate(-whole.left(), -whole.top());
}

void DrawingView::paint_minimap(QPainter& painter) {
    const QRect area = minimap_area();
    if (area.isEmpty()) {
        return;
    }
    if (minimap_.isNull()) {
        minimap_ = QPixmap(area.size() * devicePixelRatioF());
        minimap_.setDevicePixelRatio(devicePixelRatioF());
        minimap_.fill(palette().color(QPalette::Base));
        QPainter small(&minimap_);
        small.setTransform(to_minimap());
        drawing_.paint(small, drawing_.layout.whole, 0, palette());
    }
    painter.drawPixmap(area.topLeft(), minimap_);
    painter.setPen(palette().color(QPalette::Mid));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(area.adjusted(-1, -1, 0, 0));
    QColor tint = palette().color(QPalette::Link);
    painter.setPen(tint);
    tint.setAlpha(45);
    painter.setBrush(tint);
    painter.drawRect(to_minimap().mapRect(in_sight()).translated(area.topLeft()).intersected(area));
}

void DrawingView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.setPen(palette().color(hasFocus() ? QPalette::Highlight : QPalette::Mid));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(rect().adjusted(20, 20, -20, -20), Qt::AlignCenter | Qt::TextWordWrap, message_);
    painter.save();
    painter.translate(origin_);
    painter.scale(scale_, scale_);
    drawing_.paint(painter, in_sight(), scale_, palette());
    painter.restore();
    paint_minimap(painter);
}

void DrawingView::resizeEvent(QResizeEvent* event) {
    const int now = event->size().width(); // The event has no old size if the view was hidden meanwhile.
    origin_.rx() += (now - std::exchange(width_, now).value_or(now)) / 2.0;
    minimap_ = {};
    if (is_at_start_) {
        show_start();
    }
}

void DrawingView::changeEvent(QEvent* event) {
    minimap_ = {};
    QWidget::changeEvent(event);
}

/// To the nearest box on that side, where sideways counts double.
void DrawingView::step_to_neighbour(QPointF direction) {
    const std::vector<QRectF>& boxes = drawing_.layout.boxes;
    const bool has_start = !drawing_.marked_boxes.empty();
    const QPointF from = has_start ? boxes[*drawing_.marked_boxes.begin()].center() : in_sight().center();
    std::pair<double, Index> best{HUGE_VAL, Diagram::none};
    for (Index i = 0; i < std::ssize(boxes); ++i) {
        const QPointF way = boxes[i].center() - from;
        const double ahead = QPointF::dotProduct(way, direction);
        if (!has_start || (ahead > 1 && !drawing_.marked_boxes.contains(i))) {
            best = std::min(best, {2 * way.manhattanLength() - std::abs(ahead), i});
        }
    }
    if (best.second != Diagram::none) {
        Q_EMIT chosen({.box = best.second});
    }
}

void DrawingView::keyPressEvent(QKeyEvent* event) {
    const std::optional<KeyMove> move = key_move(*event);
    if (move && move->zoom != 1) {
        zoom(move->zoom, rect().center());
    } else if (move) {
        step_to_neighbour(move->pan / move->pan.manhattanLength());
    } else if (event->key() == Qt::Key_Home) {
        show_all();
    } else if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
        QWidget::keyPressEvent(event);
    } else if (!drawing_.marked_frames.empty()) {
        Q_EMIT activated({.frame = *drawing_.marked_frames.begin()});
    } else if (!drawing_.marked_boxes.empty()) {
        Q_EMIT activated({.box = *drawing_.marked_boxes.begin()});
    }
}

void DrawingView::mousePressEvent(QMouseEvent* event) {
    pressed_at_ = event->position();
    origin_at_press_ = origin_;
    drags_minimap_ = minimap_area().contains(event->pos());
    mouseMoveEvent(event);
}

void DrawingView::mouseMoveEvent(QMouseEvent* event) {
    if (!drags_minimap_) {
        pin({}, origin_at_press_ + event->position() - pressed_at_);
    } else if (const QRect area = minimap_area(); !area.isEmpty()) {
        pin(to_minimap().inverted().map(event->position() - area.topLeft()), rect().center());
    }
}

void DrawingView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && !drags_minimap_ && !is_a_drag(pressed_at_, event->position())) {
        Q_EMIT chosen(drawing_.hit(point_at(event->position())));
    }
}

void DrawingView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!std::exchange(drags_minimap_, true)) { // So that the release picks nothing.
        Q_EMIT activated(drawing_.hit(point_at(event->position())));
    }
}

void DrawingView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoom(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
    } else {
        pin({}, origin_ + (event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta()));
    }
}

} // namespace vernier::views
