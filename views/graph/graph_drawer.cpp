#include "views/graph/graph_drawer.h"

namespace vernier::views {
namespace {

using Box = Diagram::Box;

QPointF top_of(const QRectF& area) {
    return {area.center().x(), area.top()};
}

} // namespace

GraphDrawer::GraphDrawer(DrawingView& view, Focus& focus, const Readings& readings, QObject* parent)
    : QObject(parent), view_(&view), focus_(&focus), readings_(&readings) {
    connect(view_, &DrawingView::chosen, this, &GraphDrawer::choose);
    connect(view_, &DrawingView::activated, this, &GraphDrawer::toggle);
    connect(focus_, &Focus::changed, this, &GraphDrawer::mark);
    connect(&layouter_, &DiagramLayouter::finished, this, &GraphDrawer::show_layout);
    connect(&layouter_, &DiagramLayouter::failed, view_, &DrawingView::set_message);
}

void GraphDrawer::show(PlanPtr plan, Phase phase, BoxLooks::Colouring colouring, const QString& message) {
    starts_over_ = starts_over_ || !plan_ || phase != phase_;
    plan_ = std::move(plan);
    phase_ = phase;
    colouring_ = colouring;
    if (plan_) {
        draft();
        return;
    }
    layouter_.abandon();
    view_->set_message(message);
    Q_EMIT key_changed({});
}

void GraphDrawer::set_stacking(bool on) {
    folding_ = {.stacks_layers = on};
    starts_over_ = true;
    draft();
}

void GraphDrawer::set_all_open(bool open) {
    folding_ = {folding_.stacks_layers, open};
    starts_over_ = true;
    draft();
}

void GraphDrawer::draft() {
    if (!plan_) {
        return;
    }
    next_ = {.diagram = Diagram(*plan_, phase_, folding_), .font = view_->font()};
    const BoxLooks looks(*plan_, next_.diagram, *readings_, colouring_);
    next_.looks = looks.all();
    Q_EMIT key_changed(looks.key());
    layouter_.start(next_.diagram, next_.box_sizes());
    if (is_busy() && starts_over_) {
        view_->set_message(tr("Laying out %1 boxes…").arg(next_.looks.size()));
    }
}

void GraphDrawer::show_layout(const DiagramLayout& layout) {
    next_.layout = layout;
    next_.layout.boxes.resize(next_.diagram.boxes.size());
    next_.layout.frames.resize(next_.diagram.frames.size());
    view_->set_drawing(std::exchange(next_, {}));
    drawn_plan_ = plan_;
    mark();
    if (const auto anchor = std::exchange(anchor_, {})) {
        view_->pin(top_of(area_of(anchor->first).value_or(QRectF())), anchor->second);
    }
    if (std::exchange(starts_over_, false)) {
        view_->show_start();
    }
    const Drawing& drawing = view_->drawing();
    if (std::exchange(goes_to_pick_, false) && !drawing.marked_boxes.empty()) {
        view_->bring_into_sight(drawing.marked_frames.empty() ? drawing.layout.boxes[*drawing.marked_boxes.begin()]
                                                              : drawing.layout.frames[*drawing.marked_frames.begin()]);
    }
}

std::optional<QRectF> GraphDrawer::area_of(const std::string& module) const {
    const Diagram& diagram = view_->drawing().diagram;
    const DiagramLayout& layout = view_->drawing().layout;
    if (const auto frame = std::ranges::find(diagram.frames, module, &Diagram::Frame::module);
        frame != diagram.frames.end()) {
        return layout.frames[frame - diagram.frames.begin()];
    }
    const auto box = std::ranges::find(diagram.boxes, module, &Box::module);
    return box == diagram.boxes.end() ? std::nullopt : std::optional(layout.boxes[box - diagram.boxes.begin()]);
}

void GraphDrawer::choose(const Drawing::Hit& hit) {
    const Diagram& diagram = view_->drawing().diagram;
    if (hit.box == Diagram::none) {
        focus_->pick_module(hit.frame == Diagram::none ? "" : diagram.frames[hit.frame].module);
    } else if (const Box& box = diagram.boxes[hit.box]; box.kind == Box::Kind::FoldedModule) {
        focus_->pick_module(box.module);
    } else {
        const Value& value = drawn_plan_->graph[hit.parameter.value_or(box.value)];
        focus_->pick_tensor(value.name, value.origin.module);
    }
}

/// An op folds the module around it.
void GraphDrawer::toggle(const Drawing::Hit& hit) {
    const Diagram& diagram = view_->drawing().diagram;
    const Box* box = hit.box == Diagram::none ? nullptr : &diagram.boxes[hit.box];
    const bool opens = box != nullptr && box->kind == Box::Kind::FoldedModule;
    const Index frame = box != nullptr ? box->frame : hit.frame;
    if (!opens && frame == Diagram::none) {
        return;
    }
    const std::string module = opens ? box->module : diagram.frames[frame].module;
    const QPointF pixel = view_->pixel_of(top_of(area_of(module).value_or(QRectF())));
    focus_->pick_module(module);
    folding_.open[module] = opens;
    anchor_ = {module, {pixel.x(), std::max(pixel.y(), 10.0)}};
    draft();
}

std::set<Index> GraphDrawer::boxes_of_pick(const Diagram& diagram) const {
    std::set<Index> boxes;
    const Graph& graph = drawn_plan_->graph;
    const Pick& pick = focus_->pick();
    const auto is_picked = [&](ValueId id) { return graph[id].name == pick.tensor; };
    const auto is_picked_source = [&](ValueId id) { return is_picked(id) && !graph[id].producer; };
    for (Index step = 0; step < std::ssize(diagram.box_of_step); ++step) {
        const Node& node = graph.nodes()[step];
        if ((pick.covers(node.origin.module) && !node.op->is_view()) || std::ranges::any_of(node.outputs, is_picked) ||
            std::ranges::any_of(node.inputs, is_picked_source)) {
            boxes.insert(diagram.box_of_step[step]);
        }
    }
    for (Index i = 0; i < std::ssize(diagram.boxes); ++i) {
        if (diagram.boxes[i].kind == Box::Kind::Input && is_picked(diagram.boxes[i].value)) {
            return {i};
        }
    }
    boxes.erase(Diagram::none);
    return boxes;
}

void GraphDrawer::mark() {
    const Diagram& diagram = view_->drawing().diagram;
    if (diagram.boxes.empty()) {
        return;
    }
    const auto is_picked = [&](Index frame) {
        return frame != Diagram::none && focus_->pick().covers(diagram.frames[frame].module);
    };
    std::set<Index> outermost;
    for (Index i = 0; i < std::ssize(diagram.frames); ++i) {
        if (is_picked(i) && !is_picked(diagram.frames[i].parent)) {
            outermost.insert(i);
        }
    }
    view_->set_marks(boxes_of_pick(diagram), outermost);
}

void GraphDrawer::reveal_pick() {
    if (!plan_) {
        return;
    }
    const Pick& pick = focus_->pick();
    const std::vector<Node>& nodes = plan_->graph.nodes();
    const auto shows_it = [&](const Node& node) {
        const auto is_picked = [&](ValueId id) { return plan_->graph[id].name == pick.tensor; };
        return node.origin.phase == phase_ &&
               (std::ranges::any_of(node.outputs, is_picked) || std::ranges::any_of(node.inputs, is_picked));
    };
    const Index step = std::ranges::find_if(nodes, shows_it) - nodes.begin();
    // Each turn opens the outermost module that still hides it.
    for (bool opened = step < std::ssize(nodes); opened;) {
        const Diagram diagram(*plan_, phase_, folding_);
        const Index box = diagram.box_of_step[step];
        opened = box != Diagram::none && diagram.boxes[box].kind == Box::Kind::FoldedModule;
        if (opened) {
            folding_.open[diagram.boxes[box].module] = true;
        }
    }
    goes_to_pick_ = true;
    draft();
}

} // namespace vernier::views
