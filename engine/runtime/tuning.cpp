#include "engine/runtime/tuning.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier {
namespace {

/// A ragged node's form holds for any capacity, and whichever operands say where its records lie.
std::string list_of(const Types& types, bool is_ragged) {
    std::vector<std::string> names;
    for (const TensorType& type : types) {
        if (is_ragged && !is_float(type.dtype)) {
            continue;
        }
        const std::string name = to_string(type);
        const std::size_t sign = name.find("≤");
        names.push_back(sign == std::string::npos
                            ? name
                            : fmt::format("{}n{}", name.substr(0, sign), name.substr(name.find_first_of(",]", sign))));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

} // namespace

std::string form_of(const Op& op, const Signature& types) {
    const std::string attributes = op.kernel_attributes();
    const bool is_ragged = types.capacity().has_value();
    std::string form = fmt::format("{}{}{}: {} -> {}", op.name(), attributes.empty() ? "" : " ", attributes,
                                   list_of(types.inputs, is_ragged), list_of(types.outputs, is_ragged));
    if (types.arithmetic.input != DType::F32) {
        form += fmt::format(" in {}", input_name(types.arithmetic.input));
    }
    if (types.arithmetic.accumulation != DType::F32) {
        form += fmt::format(" summed in {}", name_of(types.arithmetic.accumulation));
    }
    return form + (types.has_blocks() && types.arithmetic.dequantizes ? " exactly" : "");
}

bool names_in_any_layout(const KernelTuning& tuning, const Op& op, const Signature& types) {
    constexpr std::string_view panels = " in panels of ";
    const std::string form = tuning.empty() ? "" : form_of(op, types);
    return std::ranges::any_of(tuning, [&](const auto& entry) {
        std::string plain = entry.first;
        for (std::size_t at = 0; (at = plain.find(panels)) != std::string::npos;) {
            plain.erase(at, plain.find('s', at + panels.size()) + 1 - at); // To the end of "rows" or "columns".
        }
        return plain == form;
    });
}

std::string to_string(const Settings& settings) {
    std::string text;
    for (const auto& [knob, value] : settings) {
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", knob, value);
    }
    return text.empty() ? "default" : text;
}

Selection select_tuned(const Target& target, const Op& op, const Signature& types, const Settings& settings) {
    if (settings.empty()) {
        return target.select(op, types);
    }
    const std::vector<Alternative> alternatives = target.alternatives(op, types);
    for (const auto& setting : settings) {
        const auto is_it = [&](const Alternative& one) {
            return one.knob == setting.first && one.value == setting.second;
        };
        if (std::ranges::none_of(alternatives, is_it)) {
            return Unsupported{fmt::format("its {} kernel has no {}", op.name(), to_string(Settings{setting}))};
        }
    }
    Selection selection = target.select_with(op, types, settings);
    if (auto* choice = std::get_if<KernelChoice>(&selection)) {
        choice->settings = settings;
    }
    return selection;
}

} // namespace vernier
