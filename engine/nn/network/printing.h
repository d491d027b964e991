#pragma once

#include "engine/nn/network/shapes.h"

namespace vernier::network {

/// A line for each step, with its shape.
std::string to_text(const ShapedNetwork& shaped);
/// For Graphviz, with a box around each outermost module.
std::string to_dot(const ShapedNetwork& shaped);

} // namespace vernier::network
