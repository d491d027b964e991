#include "views/graph/drawing.h"

#include "views/colors.h"
#include "views/qt_string.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>

#include <cmath>

namespace vernier::views {
namespace {

constexpr double padding = 4;
constexpr double gap = 14;
constexpr double frame_title_height = 17;
constexpr double least_scale_for_text = 0.3;

QFont bold(QFont font) {
    font.setBold(true);
    return font;
}

/// Two to a line, below the title's.
QRectF place_of_parameter(const QRectF& box, qsizetype index, double line_height) {
    const double half = (box.width() - 2 * padding) / 2;
    const qsizetype line = 1 + index / 2;
    return {box.left() + padding + static_cast<double>(index % 2) * half,
            box.top() + padding + static_cast<double>(line) * line_height, half, line_height};
}

class Painter {
public:
    Painter(QPainter& painter, const Drawing& drawing, double scale, const QPalette& palette)
        : painter_(&painter),
          drawing_(&drawing),
          is_near_(scale >= least_scale_for_text),
          paper_(palette.color(QPalette::Base)),
          ink_(palette.color(QPalette::Text)),
          faint_(blend(paper_, ink_, 0.45)),
          bold_(bold(drawing.font)),
          line_height_(QFontMetricsF(drawing.font).height()) {
        painter.setRenderHint(QPainter::Antialiasing, is_near_);
    }

    void frame(Index i, const QRectF& visible) const {
        const QRectF& area = drawing_->layout.frames[i];
        const Diagram::Frame& frame = drawing_->diagram.frames[i];
        const bool is_marked = drawing_->marked_frames.contains(i);
        painter_->setPen(is_marked ? mark() : hairline(blend(paper_, ink_, 0.25)));
        painter_->setBrush(Qt::NoBrush);
        // A frame may be far larger than the view, and only what shows of it is worth the work.
        const QRectF shown = area.intersected(visible.adjusted(-50, -50, 50, 50));
        outline(shown, frame.repeats);
        if (is_near_) {
            const QString repeats = frame.repeats > 1 ? QStringLiteral("  × %1").arg(frame.repeats) : QString();
            painter_->setFont(bold_);
            painter_->setPen(blend(paper_, ink_, 0.75));
            painter_->drawText(
                QRectF(area.left() + padding, area.top(), area.width() - 2 * padding, frame_title_height),
                Qt::AlignVCenter, QStringLiteral("▾ ") + qt(frame.title) + repeats);
        }
    }

    void edge(const DiagramLayout::Edge& edge) const {
        const std::set<Index>& marked = drawing_->marked_boxes;
        const bool is_marked = marked.contains(edge.ends.first) != marked.contains(edge.ends.second);
        const QColor color = is_marked ? colors::marked : faint_;
        painter_->strokePath(edge.line, hairline(color));
        if (is_near_) {
            painter_->setPen(Qt::NoPen);
            painter_->setBrush(color);
            painter_->drawPolygon(edge.arrow);
        }
    }

    void box(Index i) const {
        const QRectF& area = drawing_->layout.boxes[i];
        const BoxLook& look = drawing_->looks[i];
        painter_->setPen(drawing_->marked_boxes.contains(i) ? mark() : hairline(faint_));
        painter_->setBrush(look.strength > 0 ? blend(paper_, look.color, 0.55 * look.strength) : paper_);
        outline(area, drawing_->diagram.boxes[i].repeats);
        if (!is_near_) {
            return;
        }
        const QRectF line(area.left() + padding, area.top() + padding, area.width() - 2 * padding, line_height_);
        painter_->setPen(ink_);
        painter_->setFont(bold_);
        painter_->drawText(line, Qt::AlignLeft, look.title);
        painter_->setFont(drawing_->font);
        painter_->drawText(line, Qt::AlignRight, look.figure.isEmpty() ? look.type : look.type + "   " + look.figure);
        for (qsizetype index = 0; const QString& text : look.parameters) {
            painter_->setPen(blend(paper_, ink_, text.startsWith(trained_mark) ? 1 : 0.65));
            painter_->drawText(place_of_parameter(area, index++, line_height_), Qt::AlignLeft | Qt::TextDontClip, text);
        }
    }

private:
    static QPen hairline(const QColor& color) { return {color, 0}; }

    static QPen mark() {
        QPen pen(colors::marked, 3);
        pen.setCosmetic(true);
        return pen;
    }

    /// A stack has the edges of two more sheets behind it.
    void outline(const QRectF& area, Index repeats) const {
        if (!is_near_) {
            painter_->drawRect(area);
            return;
        }
        for (int sheet = repeats > 1 ? 2 : 0; sheet > 0; --sheet) {
            const QRectF behind = area.translated(3 * sheet, 3 * sheet);
            painter_->drawPolyline(QPolygonF{behind.topRight(), behind.bottomRight(), behind.bottomLeft()});
        }
        painter_->drawRoundedRect(area, 4, 4);
    }

    QPainter* painter_;
    const Drawing* drawing_;
    bool is_near_;
    QColor paper_, ink_, faint_;
    QFont bold_;
    double line_height_;
};

} // namespace

std::vector<QSizeF> Drawing::box_sizes() const {
    const QFontMetricsF plain(font);
    const QFontMetricsF strong(bold(font));
    const double figure = plain.horizontalAdvance("≈ 1000 MiB");
    const double step = 4 * plain.averageCharWidth();
    std::vector<QSizeF> sizes(looks.size());
    std::ranges::transform(looks, sizes.begin(), [&](const BoxLook& look) {
        double width = strong.horizontalAdvance(look.title) + gap + plain.horizontalAdvance(look.type) + figure;
        for (const QString& parameter : look.parameters) {
            width = std::max(width, (look.parameters.size() > 1 ? 2 : 1) * (plain.horizontalAdvance(parameter) + gap));
        }
        const qsizetype lines = 1 + (look.parameters.size() + 1) / 2;
        return QSizeF(std::ceil(width / step) * step + 2 * padding,
                      static_cast<double>(lines) * plain.height() + 2 * padding);
    });
    return sizes;
}

Drawing::Hit Drawing::hit(QPointF point) const {
    for (Index i = 0; i < std::ssize(layout.boxes); ++i) {
        if (layout.boxes[i].contains(point)) {
            const std::vector<ValueId>& parameters = diagram.boxes[i].parameters;
            for (Index index = 0; index < std::ssize(parameters); ++index) {
                if (place_of_parameter(layout.boxes[i], index, QFontMetricsF(font).height()).contains(point)) {
                    return {.box = i, .parameter = parameters[index]};
                }
            }
            return {.box = i};
        }
    }
    for (Index i = std::ssize(layout.frames) - 1; i >= 0; --i) {
        if (layout.frames[i].contains(point)) {
            return {.frame = i};
        }
    }
    return {};
}

void Drawing::paint(QPainter& painter, const QRectF& area, double scale, const QPalette& palette) const {
    const Painter pen(painter, *this, scale, palette);
    for (Index i = 0; i < std::ssize(layout.frames); ++i) {
        if (layout.frames[i].adjusted(0, 0, 8, 8).intersects(area)) {
            pen.frame(i, area);
        }
    }
    for (const DiagramLayout::Edge& edge : layout.edges) {
        if (edge.bounds.intersects(area)) {
            pen.edge(edge);
        }
    }
    for (Index i = 0; i < std::ssize(layout.boxes); ++i) {
        if (layout.boxes[i].adjusted(0, 0, 8, 8).intersects(area)) {
            pen.box(i);
        }
    }
}

QByteArray Drawing::svg() const {
    const QRectF area = layout.whole.adjusted(-10, -10, 10, 10);
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(area.size().toSize());
    generator.setViewBox(area);
    generator.setResolution(qRound(QFontMetricsF(font).fontDpi())); // As the boxes were sized.
    QPalette palette;
    palette.setColor(QPalette::Base, Qt::white);
    palette.setColor(QPalette::Text, Qt::black);
    QPainter painter(&generator);
    painter.fillRect(area, Qt::white);
    paint(painter, area, 1, palette);
    painter.end();
    return buffer.data();
}

} // namespace vernier::views
