#include "engine/results/data_preview.h"

#include "engine/core/units.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace vernier {

Json arrays_summary(const ArrayPreview& preview) {
    Json inputs;
    for (const auto& [name, source, element, shape, least, most, mean, deviation] : preview.inputs) {
        inputs[name] = {{"source", source}, {"dtype", element}, {"shape", shape.extents()}, {"least", least},
                        {"most", most},     {"mean", mean},     {"deviation", deviation}};
    }
    return {{"basis", "measured"}, {"examples", preview.examples}, {"targets", preview.targets}, {"inputs", inputs}};
}

report::Section arrays_section(const ArrayPreview& preview) {
    report::Table table{{"Input", "Type", "Shape", "Least", "Most", "Mean", "Deviation", "From"}};
    const auto number = [](double value) { return fmt::format("{:.4g}", value); };
    for (const auto& [name, source, element, shape, least, most, mean, deviation] : preview.inputs) {
        table.rows.push_back(
            {name, element, to_string(shape), number(least), number(most), number(mean), number(deviation), source});
    }
    return {"Data",
            {report::Paragraph{fmt::format("{} examples, with {} targets.", format_count(preview.examples),
                                           format_count(preview.targets))},
             table}};
}

} // namespace vernier
