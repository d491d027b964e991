#pragma once

#include "views/document/focus.h"
#include "views/graph/drawing_view.h"

namespace vernier::views {

/// Keeps a DrawingView up with a plan, what is folded, and the focus.
class GraphDrawer : public QObject {
    Q_OBJECT

public:
    /// All three outlive it.
    GraphDrawer(DrawingView& view, Focus& focus, const Readings& readings, QObject* parent = nullptr);

    /// A null plan clears it, and shows the message.
    void show(PlanPtr plan, Phase phase, BoxLooks::Colouring colouring, const QString& message);
    void set_stacking(bool on);
    void set_all_open(bool open);
    /// Unfolds what hides the pick, and pans to it.
    void reveal_pick();
    [[nodiscard]] bool is_busy() const { return layouter_.is_busy(); }

Q_SIGNALS:
    /// What the colours mean.
    void key_changed(const QString& text);

private:
    void draft();
    void show_layout(const DiagramLayout& layout);
    void choose(const Drawing::Hit& hit);
    void toggle(const Drawing::Hit& hit);
    void mark();
    [[nodiscard]] std::set<Index> boxes_of_pick(const Diagram& diagram) const;
    /// Of the frame or the folded box.
    [[nodiscard]] std::optional<QRectF> area_of(const std::string& module) const;

    DrawingView* view_;
    Focus* focus_;
    const Readings* readings_;
    PlanPtr plan_;
    PlanPtr drawn_plan_; ///< That of the view's drawing, which stays until the next is laid out.
    Phase phase_ = Phase::Forward;
    BoxLooks::Colouring colouring_ = BoxLooks::Colouring::Type;
    Folding folding_;
    Drawing next_;
    DiagramLayouter layouter_;
    // What the view is to do once the layout is there.
    bool starts_over_ = true;
    bool goes_to_pick_ = false;
    std::optional<std::pair<std::string, QPointF>> anchor_; ///< A module whose top stays at a pixel.
};

} // namespace vernier::views
