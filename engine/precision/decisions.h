#pragma once

#include "engine/precision/policy.h"

namespace vernier {

/// A tensor or a matrix product, as a policy sees it.
struct Site {
    std::string name; ///< What a pin calls it. A tensor's views and successive states share one.
    Aspect aspect = Aspect::Activations;
    Place place;
    std::string stored_as; ///< The weight by whose name it is pinned and frozen, if it is a packed form of that.
};

/// A site's type, and why it has it.
struct Decision {
    enum class Source : std::uint8_t {
        Default,
        Rule,
        Pin,
        Fixed, ///< No policy can change it.
    };

    Site site;
    DType dtype = DType::F32;
    Source source = Source::Default;
    std::string reason; ///< "rules[1] (op norm)"
    Shape shape;        ///< Of a tensor.
    Index rule = 0;     ///< Which, if that is its source.

    [[nodiscard]] Index bytes() const { return is_storage(site.aspect) ? TensorType{dtype, shape}.bytes() : 0; }
    [[nodiscard]] std::string_view type_name() const { return name_of(dtype, site.aspect); }
};

/// What a policy made of one graph.
struct Decisions {
    std::vector<Decision> all;             ///< One for each site, in the order of the model.
    std::map<std::string, Index> by_value; ///< From the name of a value in the graph.
    std::vector<std::string> idle;         ///< A sentence for each rule and pin that matched nothing.

    /// Null for integers, which no policy touches.
    [[nodiscard]] const Decision* of(const std::string& value_name) const {
        const auto found = by_value.find(value_name);
        return found == by_value.end() ? nullptr : &all[found->second];
    }
};

} // namespace vernier
