#pragma once

#include "views/graph/diagram_layout.h"

namespace vernier::views {

/// Cuts a diagram so that layers that are alike are laid out once, and stand as one box each among the rest.
class LayerTiling {
public:
    struct Part {
        Diagram diagram;
        std::vector<QSizeF> sizes;

        [[nodiscard]] bool is_like(const Part& other) const;
    };

    LayerTiling(Diagram diagram, std::vector<QSizeF> sizes);

    /// The next kind of layer that has no layout yet. Null once all have.
    [[nodiscard]] const Part* next_layer() const;
    void add_layout(DiagramLayout layout) { layouts_.push_back(std::move(layout)); }
    /// What lies outside the layers, and then a box for each.
    [[nodiscard]] Part surroundings() const;
    /// From the layout of that.
    [[nodiscard]] DiagramLayout whole(const DiagramLayout& around) const;

private:
    /// Where a box or a frame of the diagram is: in which layer, or in none, and which one it is there.
    struct Home {
        Index layer = Diagram::none;
        Index index = 0;
    };

    /// Among the boxes of surroundings().
    [[nodiscard]] Index outer_box_of(Index box) const;

    Diagram diagram_;
    std::vector<Home> box_homes_;
    std::vector<Home> frame_homes_;
    Part outside_;
    std::vector<Index> parent_of_layer_; ///< A frame of `outside_`.
    std::vector<Index> kind_of_layer_;
    std::vector<Part> kinds_;
    std::vector<DiagramLayout> layouts_; ///< Of the kinds.
};

} // namespace vernier::views
