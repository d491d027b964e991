#include "engine/nn/network/layer_kind.h"

#include "engine/core/strings.h"

#include <algorithm>

namespace vernier::network {

const LayerKind& find_layer_kind(std::string_view name) {
    static const std::vector<LayerKind> all = [] {
        std::vector<LayerKind> layer_kinds;
        for (const auto list :
             {einsum_layer_kinds, dense_layer_kinds, layout_layer_kinds, pointwise_layer_kinds, source_layer_kinds}) {
            std::ranges::move(list(), std::back_inserter(layer_kinds));
        }
        return layer_kinds;
    }();
    const auto found = std::ranges::find(all, name, &LayerKind::name);
    if (found == all.end()) {
        throw bad_input("there is no op named '{}'", excerpt(name));
    }
    return *found;
}

} // namespace vernier::network
