#pragma once

#include "views/graph/diagram.h"

#include <QPainterPath>
#include <QProcess>

#include <functional>

namespace vernier::views {

/// Where the parts of a Diagram lie, in pixels and in its order.
struct DiagramLayout {
    struct Edge {
        std::pair<Index, Index> ends;
        QPainterPath line;
        QPolygonF arrow;
        QRectF bounds;
    };

    std::vector<QRectF> boxes;
    std::vector<QRectF> frames;
    std::vector<Edge> edges;
    QRectF whole;
};

/// With its arrow and its bounds.
DiagramLayout::Edge make_edge(std::pair<Index, Index> ends, const QPainterPath& line, QPointF tip);

class LayerTiling;

/// Lays diagrams out in layers with Graphviz's `dot`. That runs as a process: its library is not reentrant, cannot be
/// stopped, and ends the program on some graphs.
class DiagramLayouter : public QObject {
    Q_OBJECT

public:
    explicit DiagramLayouter(QObject* parent = nullptr);
    ~DiagramLayouter() override;

    /// Abandons the one before. If only what the boxes say has changed, it is done before this returns.
    void start(const Diagram& diagram, const std::vector<QSizeF>& sizes);
    void abandon();
    [[nodiscard]] bool is_busy() const { return process_ != nullptr; }

Q_SIGNALS:
    void finished(const vernier::views::DiagramLayout& layout);
    void failed(const QString& message);

private:
    using Then = std::function<void(const DiagramLayout&)>;

    void run_dot(const std::string& source, Then then);
    void read_result(const Then& then);
    /// Each kind of layer in turn, and then what is around them.
    void lay_out_tiles(const std::shared_ptr<LayerTiling>& tiling);
    void finish(const DiagramLayout& layout);

    QProcess* process_ = nullptr;
    std::string source_; ///< Of the layout that is done, or on its way.
    DiagramLayout layout_;
};

} // namespace vernier::views
