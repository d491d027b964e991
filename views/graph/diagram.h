#pragma once

#include "engine/runtime/plan.h"

namespace vernier::views {

/// Which modules a drawing shows the insides of.
struct Folding {
    bool stacks_layers = true;        ///< Consecutive layers that are alike are drawn once.
    std::optional<bool> all_are_open; ///< If not set, that depends on how much there is to draw.
    std::map<std::string, bool> open; ///< The user's own choices, by path. They win.
};

/// One phase of a plan as boxes and edges, with no places yet. Ops that only view memory are left out.
struct Diagram {
    static constexpr Index none = -1;

    /// The outline of a module that is open.
    struct Frame {
        std::string module;
        std::string title;
        Index repeats = 1; ///< Layers that it stands for.
        Index parent = none;
    };

    struct Box {
        enum class Kind : std::uint8_t { Input, Op, FoldedModule };

        Kind kind = Kind::Op;
        std::string module;
        std::string title;
        Index repeats = 1;
        Index frame = none;
        ValueId value{};                 ///< The input, or what its last op writes.
        std::vector<ValueId> parameters; ///< That an op reads, or a small module.
        std::vector<Index> steps;        ///< In every layer of its stack.
    };

    std::vector<Frame> frames; ///< A parent comes before its children.
    std::vector<Box> boxes;
    std::vector<std::pair<Index, Index>> edges;
    std::vector<Index> box_of_step; ///< An op that only views memory has the box of what it views.

    Diagram() = default;
    Diagram(const Plan& plan, Phase phase, const Folding& folding);
};

} // namespace vernier::views
