#include "views/graph/diagram_layout.h"

#include "views/graph/layer_tiling.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/core.h>

namespace vernier::views {
namespace {

constexpr double points_per_inch = 72;
constexpr std::size_t most_boxes_at_once = 300;

/// Nothing has a label, so `dot` loads no fonts, and no name of the user's needs escaping. A frame's margin is the room
/// for its title.
std::string source_of(const Diagram& diagram, const std::vector<QSizeF>& sizes) {
    std::vector<std::string> contents(diagram.frames.size() + 1); // Of each frame, after what is in none.
    for (std::size_t i = 0; i < diagram.boxes.size(); ++i) {
        contents[diagram.boxes[i].frame + 1] += fmt::format(
            "b{} [width={} height={}]\n", i, sizes[i].width() / points_per_inch, sizes[i].height() / points_per_inch);
    }
    for (Index i = std::ssize(diagram.frames) - 1; i >= 0; --i) {
        contents[diagram.frames[i].parent + 1].insert(
            0, fmt::format("subgraph cluster{} {{ margin=17\n{}}}\n", i, contents[i + 1]));
    }
    std::string source = "digraph { ranksep=0.18 nodesep=0.25 newrank=true\n";
    source += diagram.boxes.size() > most_boxes_at_once ? "nslimit=1 nslimit1=1 mclimit=0.1\n" : "";
    source += "node [shape=box fixedsize=true label=\"\"] edge [arrowsize=0.55]\n" + contents[0];
    for (const auto& [from, to] : diagram.edges) {
        source += fmt::format("b{0} -> b{1} [id=\"{0},{1}\"]\n", from, to);
    }
    return source + "}\n";
}

/// Graphviz's y runs upward.
QPointF point_of(const QStringList& numbers, qsizetype at) {
    return {numbers.value(at).toDouble(), -numbers.value(at + 1).toDouble()};
}

/// Its `pos` is "e,x,y" for the arrow's tip, and then the points of a cubic spline.
DiagramLayout::Edge edge_of(const QJsonObject& object) {
    const QStringList ends = object["id"].toString().split(',');
    const QStringList numbers = object["pos"].toString().replace(' ', ',').split(',');
    QPainterPath line(point_of(numbers, 3));
    for (qsizetype at = 5; at + 5 < numbers.size(); at += 6) {
        line.cubicTo(point_of(numbers, at), point_of(numbers, at + 2), point_of(numbers, at + 4));
    }
    return make_edge({ends.value(0).toLongLong(), ends.value(1).toLongLong()}, line, point_of(numbers, 1));
}

QRectF bounds_of(const QJsonObject& object) {
    const QStringList numbers = object["bb"].toString().split(',');
    return QRectF(point_of(numbers, 0), point_of(numbers, 2)).normalized();
}

DiagramLayout layout_of(const QJsonObject& graph) {
    const QString cluster = "cluster";
    DiagramLayout layout{.whole = bounds_of(graph)};
    const auto store = [](std::vector<QRectF>& all, qlonglong at, const QRectF& area) {
        all.resize(std::max<std::size_t>(all.size(), at + 1));
        all[at] = area;
    };
    for (const auto& each : graph["objects"].toArray()) {
        const QJsonObject object = each.toObject();
        if (const QString name = object["name"].toString(); name.startsWith(cluster)) {
            store(layout.frames, name.mid(cluster.size()).toLongLong(), bounds_of(object));
        } else {
            QRectF area({}, points_per_inch *
                                QSizeF(object["width"].toString().toDouble(), object["height"].toString().toDouble()));
            area.moveCenter(point_of(object["pos"].toString().split(','), 0));
            store(layout.boxes, name.mid(1).toLongLong(), area);
        }
    }
    for (const auto& each : graph["edges"].toArray()) {
        if (each.toObject().contains("pos")) {
            layout.edges.push_back(edge_of(each.toObject()));
        }
    }
    return layout;
}

} // namespace

DiagramLayout::Edge make_edge(std::pair<Index, Index> ends, const QPainterPath& line, QPointF tip) {
    const QPointF base = line.currentPosition();
    const QPointF side = 0.45 * QPointF(base.y() - tip.y(), tip.x() - base.x());
    const QPolygonF arrow{tip, base + side, base - side};
    const QRectF bounds = line.controlPointRect().united(arrow.boundingRect()).adjusted(-1, -1, 1, 1);
    return {ends, line, arrow, bounds};
}

DiagramLayouter::DiagramLayouter(QObject* parent) : QObject(parent) {}

DiagramLayouter::~DiagramLayouter() {
    abandon();
}

void DiagramLayouter::start(const Diagram& diagram, const std::vector<QSizeF>& sizes) {
    std::string source = source_of(diagram, sizes);
    if (source == source_) {
        if (!is_busy()) {
            Q_EMIT finished(layout_);
        }
        return;
    }
    abandon();
    source_ = std::move(source);
    if (diagram.boxes.size() > most_boxes_at_once) {
        lay_out_tiles(std::make_shared<LayerTiling>(diagram, sizes));
    } else {
        run_dot(source_, [this](const DiagramLayout& layout) { finish(layout); });
    }
}

void DiagramLayouter::lay_out_tiles(const std::shared_ptr<LayerTiling>& tiling) {
    if (const LayerTiling::Part* layer = tiling->next_layer()) {
        run_dot(source_of(layer->diagram, layer->sizes), [this, tiling](const DiagramLayout& layout) {
            tiling->add_layout(layout);
            lay_out_tiles(tiling);
        });
    } else {
        const LayerTiling::Part around = tiling->surroundings();
        run_dot(source_of(around.diagram, around.sizes),
                [this, tiling](const DiagramLayout& layout) { finish(tiling->whole(layout)); });
    }
}

void DiagramLayouter::finish(const DiagramLayout& layout) {
    layout_ = layout;
    Q_EMIT finished(layout_);
}

void DiagramLayouter::run_dot(const std::string& source, Then then) {
    process_ = new QProcess(this);
    connect(process_, &QProcess::finished, this, [this, then = std::move(then)] { read_result(then); });
    connect(process_, &QProcess::started, this, [this, source] {
        process_->write(QByteArray::fromStdString(source));
        process_->closeWriteChannel();
    });
    connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            abandon();
            Q_EMIT failed(tr("The drawing needs Graphviz's program dot, which was not found. Install the package "
                             "graphviz, or choose Table above."));
        }
    });
    process_->start("dot", {"-Tjson0"});
}

void DiagramLayouter::abandon() {
    if (QProcess* process = std::exchange(process_, nullptr)) {
        source_.clear();
        process->disconnect(this);
        process->kill();
        process->waitForFinished();
        process->deleteLater();
    }
}

void DiagramLayouter::read_result(const Then& then) {
    // It may complain of one edge, and exit with an error, when all the rest is sound.
    const QJsonDocument result = QJsonDocument::fromJson(process_->readAllStandardOutput());
    const QString complaint = QString::fromUtf8(process_->readAllStandardError()).section('\n', 0, 0);
    std::exchange(process_, nullptr)->deleteLater();
    if (result.isObject()) {
        then(layout_of(result.object()));
    } else {
        source_.clear();
        Q_EMIT failed(tr("Graphviz could not lay this out. Fold some modules, or choose Table above.") + '\n' +
                      complaint);
    }
}

} // namespace vernier::views
