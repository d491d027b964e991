#pragma once

#include "engine/formats/arrays.h"
#include "engine/nn/network/shapes.h"

#include <vernier/array.h>
#include <vernier/net.h>

namespace vernier::nn {

struct Net::Data {
    network::Network network;
    std::string module;                   ///< With a dot after each part.
    std::map<std::string, Index> unnamed; ///< How many steps have been named after each module and layer kind.
};

/// A step in the current module of its operands' net, named after its layer kind. At least one operand is a tensor.
Tensor add_step(const std::string& layer_kind, const std::vector<Operand>& operands,
                network::Attributes attributes = {});

/// Valid as long as the arrays.
StoredArrays stored(const Arrays& arrays);

} // namespace vernier::nn
