#include "engine/precision/policy.h"

#include "engine/core/strings.h"
#include "engine/ops/registry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace vernier {

std::string_view name_of(Aspect aspect) {
    constexpr std::array names{"parameters",      "activations",  "activation_gradients", "gradients",
                               "optimizer_state", "matmul_input", "accumulation"};
    return names.at(static_cast<std::size_t>(aspect));
}

std::vector<DType> types_for(Aspect aspect) {
    using enum DType;
    if (is_storage(aspect)) {
        std::vector types{F32, BF16, F16, E4M3, E5M2};
        if (aspect == Aspect::Parameters) {
            types.insert(types.end(), block_dtypes.begin(), block_dtypes.end());
        }
        return types;
    }
    return aspect == Aspect::MatmulInput ? std::vector{F32, TF32, BF16, F16, E4M3} : std::vector{F32, BF16, F16};
}

std::string_view name_of(DType dtype, Aspect aspect) {
    return aspect == Aspect::MatmulInput ? input_name(dtype) : name_of(dtype);
}

std::vector<std::string_view> op_kinds() {
    std::set<std::string_view> kinds{"bias"};
    for (const ops::RegisteredOp& op : ops::registry()) {
        kinds.insert(op.kind);
    }
    kinds.erase("");
    return {kinds.begin(), kinds.end()};
}

std::string to_string(const LayerRange& range) {
    if (range.last == range.first) {
        return std::to_string(range.first);
    }
    return fmt::format("{}-{}", range.first, range.last ? std::to_string(*range.last) : "");
}

std::optional<LayerRange> parse_layer_range(std::string_view text) {
    const std::size_t dash = text.find('-');
    const std::optional<Index> first = whole_number(text.substr(0, dash));
    if (first && dash + 1 == text.size()) {
        return LayerRange{*first};
    }
    const std::optional<Index> last = dash == std::string_view::npos ? first : whole_number(text.substr(dash + 1));
    return first && last && *first <= *last ? std::optional(LayerRange{*first, last}) : std::nullopt;
}

std::optional<Index> Place::layer() const {
    const std::string path = layer_path();
    return whole_number(std::string_view(path).substr(path.rfind('.') + 1));
}

std::string Place::layer_path() const {
    for (std::size_t start = 0; start < module.size();) {
        const std::size_t end = std::min(module.find('.', start), module.size());
        if (whole_number(std::string_view(module).substr(start, end - start))) {
            return module.substr(0, end);
        }
        start = end + 1;
    }
    return {};
}

bool Rule::matches(const Place& place) const {
    if (!op.empty() && op != place.kind) {
        return false;
    }
    if (layers) {
        const std::optional<Index> layer = place.layer();
        if (!layer || *layer < layers->first || *layer > layers->last.value_or(*layer)) {
            return false;
        }
    }
    return module.empty() || matches_within(module, place.module);
}

std::string Rule::conditions() const {
    std::vector<std::string> parts;
    if (!module.empty()) {
        parts.push_back("module " + module);
    }
    if (layers) {
        parts.push_back("layers " + to_string(*layers));
    }
    if (!op.empty()) {
        parts.push_back("op " + op);
    }
    return parts.empty() ? "everywhere" : fmt::format("{}", fmt::join(parts, ", "));
}

bool Policy::names_blocks() const {
    const auto any_block = [](const auto& types) {
        return std::ranges::any_of(types, [](const auto& entry) { return is_block(entry.second); });
    };
    return any_block(defaults) || any_block(pins) || std::ranges::any_of(rules, any_block, &Rule::choices);
}

Choices uniform_choices(DType storage, DType input) {
    return {{Aspect::Parameters, storage},
            {Aspect::Activations, storage},
            {Aspect::Gradients, storage},
            {Aspect::OptimizerState, storage},
            {Aspect::MatmulInput, input}};
}

} // namespace vernier
