#pragma once

#include "views/graph/drawing.h"

#include <QWidget>

namespace vernier::views {

/// Shows a drawing, to pan and zoom, with a minimap while not all of it is in sight.
class DrawingView : public QWidget {
    Q_OBJECT

public:
    explicit DrawingView(QWidget* parent = nullptr);

    [[nodiscard]] const Drawing& drawing() const { return drawing_; }
    /// The view stays where it is.
    void set_drawing(Drawing drawing);
    /// Shows a text in place of a drawing.
    void set_message(const QString& text);
    void set_marks(std::set<Index> boxes, std::set<Index> frames);

    /// All of the drawing, or its top if that would be too small to read.
    void show_start();
    void show_all();
    /// Pans no further than it must.
    void bring_into_sight(const QRectF& area);
    /// Pans so that a point of the drawing is at a pixel.
    void pin(QPointF point, QPointF pixel);
    void zoom(double factor, QPointF about_pixel);
    [[nodiscard]] QPointF pixel_of(QPointF point) const { return point * scale_ + origin_; }

Q_SIGNALS:
    void chosen(const vernier::views::Drawing::Hit& hit);
    /// To fold or unfold it.
    void activated(const vernier::views::Drawing::Hit& hit);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] QPointF point_at(QPointF pixel) const { return (pixel - origin_) / scale_; }
    [[nodiscard]] QRectF in_sight() const;
    [[nodiscard]] double scale_for_all() const;
    /// Empty while all is in sight.
    [[nodiscard]] QRect minimap_area() const;
    [[nodiscard]] QTransform to_minimap() const;
    void paint_minimap(QPainter& painter);
    void step_to_neighbour(QPointF direction);

    Drawing drawing_;
    QString message_;
    double scale_ = 1;
    QPointF origin_;           ///< The pixel of the drawing's (0, 0).
    bool is_at_start_ = false; ///< Then it is fitted again when the view changes its size.
    std::optional<int> width_; ///< At the last resize.
    QPixmap minimap_;          ///< Null when it is stale.
    QPointF pressed_at_;
    QPointF origin_at_press_;
    bool drags_minimap_ = false;
};

} // namespace vernier::views
