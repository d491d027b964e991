#pragma once

#include "engine/runtime/plan.h"

#include <optional>

namespace vernier::views {

/// A row of the graph panel: a module, a parameter or an op.
struct ModuleRow {
    enum class Kind : std::uint8_t { Module, Parameter, Op };

    Kind kind = Kind::Module;
    std::string name;
    std::string path; ///< A module's, or the name of the parameter or of the op's result.
    std::string detail;
    std::optional<TensorType> type; ///< A module has that of its last op.
    Index repeats = 1;              ///< Layers that this row stands for. Its sums are for all; its children are one's.
    Index parameters = 0;
    Index bytes = 0; ///< Of the parameters and the ops' outputs, before any reuse of memory.
    double flops = 0;
    std::vector<ModuleRow> children;
};

/// One phase of a plan by module, in the order in which it runs. Consecutive layers that are alike become one row.
ModuleRow module_tree(const Plan& plan, Phase phase);

} // namespace vernier::views
