#include "views/graph/layer_tiling.h"

#include <set>

namespace vernier::views {
namespace {

/// Down from one box into another, for an edge that no single layout has. Of one that passes other layers, only the end
/// is drawn.
DiagramLayout::Edge edge_between(std::pair<Index, Index> ends, const QRectF& from, const QRectF& to) {
    constexpr double arrow = 5.5;
    constexpr double bend = 12;
    constexpr double longest = 800;
    const QPointF tip(to.center().x(), to.top());
    const QPointF start = std::abs(to.top() - from.bottom()) > longest ? tip + QPointF(3 * bend, -bend)
                                                                       : QPointF(from.center().x(), from.bottom());
    QPainterPath line(start);
    line.cubicTo(start + QPointF(0, bend), tip - QPointF(0, bend + arrow), tip - QPointF(0, arrow));
    return make_edge(ends, line, tip);
}

} // namespace

bool LayerTiling::Part::is_like(const Part& other) const {
    return sizes == other.sizes && diagram.edges == other.diagram.edges &&
           std::ranges::equal(diagram.boxes, other.diagram.boxes, {}, &Diagram::Box::frame, &Diagram::Box::frame) &&
           std::ranges::equal(diagram.frames, other.diagram.frames, {}, &Diagram::Frame::parent,
                              &Diagram::Frame::parent);
}

LayerTiling::LayerTiling(Diagram diagram, std::vector<QSizeF> sizes) : diagram_(std::move(diagram)) {
    std::vector<Part> layers;
    const auto part_of = [&](const Home& home) -> Part& {
        return home.layer == Diagram::none ? outside_ : layers[home.layer];
    };
    const auto home_of = [&](Index frame) {
        return frame == Diagram::none ? Home{Diagram::none, Diagram::none} : frame_homes_[frame];
    };
    for (const Diagram::Frame& frame : diagram_.frames) {
        Home parent = home_of(frame.parent);
        if (parent.layer == Diagram::none && Place{frame.module}.layer()) {
            parent_of_layer_.push_back(parent.index);
            parent = {std::ssize(layers), Diagram::none};
            layers.emplace_back();
        }
        std::vector<Diagram::Frame>& frames = part_of(parent).diagram.frames;
        frame_homes_.push_back({parent.layer, std::ssize(frames)});
        frames.push_back({.parent = parent.index});
    }
    for (std::size_t box = 0; box < sizes.size(); ++box) {
        const Home frame = home_of(diagram_.boxes[box].frame);
        Part& part = part_of(frame);
        box_homes_.push_back({frame.layer, std::ssize(part.sizes)});
        part.diagram.boxes.push_back({.frame = frame.index});
        part.sizes.push_back(sizes[box]);
    }
    for (const auto& [from, to] : diagram_.edges) {
        if (box_homes_[from].layer != Diagram::none && box_homes_[from].layer == box_homes_[to].layer) {
            part_of(box_homes_[from]).diagram.edges.emplace_back(box_homes_[from].index, box_homes_[to].index);
        }
    }
    for (Part& layer : layers) {
        const auto kind = std::ranges::find_if(kinds_, [&](const Part& each) { return each.is_like(layer); });
        kind_of_layer_.push_back(kind - kinds_.begin());
        if (kind == kinds_.end()) {
            kinds_.push_back(std::move(layer));
        }
    }
}

const LayerTiling::Part* LayerTiling::next_layer() const {
    return layouts_.size() < kinds_.size() ? &kinds_[layouts_.size()] : nullptr;
}

Index LayerTiling::outer_box_of(Index box) const {
    const Home& home = box_homes_[box];
    return home.layer == Diagram::none ? home.index : std::ssize(outside_.sizes) + home.layer;
}

LayerTiling::Part LayerTiling::surroundings() const {
    Part around = outside_;
    for (std::size_t layer = 0; layer < kind_of_layer_.size(); ++layer) {
        around.diagram.boxes.push_back({.frame = parent_of_layer_[layer]});
        around.sizes.push_back(layouts_[kind_of_layer_[layer]].whole.size());
    }
    // A box that feeds every layer would need a lane for each. One edge keeps it above them all.
    std::set<std::pair<Index, Index>> edges;
    std::set<Index> feeding;
    for (const auto& [from, to] : diagram_.edges) {
        const bool feeds_layer = box_homes_[from].layer == Diagram::none && box_homes_[to].layer != Diagram::none;
        if (outer_box_of(from) != outer_box_of(to) && (!feeds_layer || feeding.insert(from).second)) {
            edges.emplace(outer_box_of(from), outer_box_of(to));
        }
    }
    around.diagram.edges.assign(edges.begin(), edges.end());
    return around;
}

DiagramLayout LayerTiling::whole(const DiagramLayout& around) const {
    const auto layout_of = [&](Index layer) -> const DiagramLayout& {
        return layer == Diagram::none ? around : layouts_[kind_of_layer_[layer]];
    };
    const auto shift_of = [&](Index layer) {
        return layer == Diagram::none
                   ? QPointF()
                   : around.boxes.at(outside_.sizes.size() + layer).center() - layout_of(layer).whole.center();
    };
    DiagramLayout all{.whole = around.whole};
    for (const auto& [layer, index] : box_homes_) {
        all.boxes.push_back(layout_of(layer).boxes.at(index).translated(shift_of(layer)));
    }
    for (const auto& [layer, index] : frame_homes_) {
        all.frames.push_back(layout_of(layer).frames.at(index).translated(shift_of(layer)));
    }
    for (const std::pair<Index, Index>& ends : diagram_.edges) {
        const auto& [layer, from] = box_homes_[ends.first];
        const std::vector<DiagramLayout::Edge>& edges = layout_of(layer).edges;
        const auto own =
            std::ranges::find(edges, std::pair(from, box_homes_[ends.second].index), &DiagramLayout::Edge::ends);
        const bool is_laid_out = box_homes_[ends.second].layer == layer && own != edges.end();
        all.edges.push_back(
            is_laid_out ? make_edge(ends, own->line.translated(shift_of(layer)), own->arrow.front() + shift_of(layer))
                        : edge_between(ends, all.boxes[ends.first], all.boxes[ends.second]));
    }
    return all;
}

} // namespace vernier::views
