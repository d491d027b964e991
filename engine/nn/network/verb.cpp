#include "engine/nn/network/verb.h"

#include "engine/core/strings.h"

#include <algorithm>

namespace vernier::network {

const Verb& find_verb(std::string_view name) {
    static const std::vector<Verb> all = [] {
        std::vector<Verb> verbs;
        for (const auto list : {einsum_verbs, layer_verbs, layout_verbs, pointwise_verbs, source_verbs}) {
            std::ranges::move(list(), std::back_inserter(verbs));
        }
        return verbs;
    }();
    const auto found = std::ranges::find(all, name, &Verb::name);
    if (found == all.end()) {
        throw bad_input("there is no op named '{}'", excerpt(name));
    }
    return *found;
}

} // namespace vernier::network
