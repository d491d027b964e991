#include "engine/jobs/data/array_preview.h"

#include "engine/core/units.h"
#include "engine/jobs/data/example_data.h"
#include "engine/nn/network/lowering.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace vernier {
namespace {

ArrayPreview::Input survey(const std::string& name, const StoredArray& array) {
    ArrayPreview::Input input{name, array.source, array.element, array.shape, HUGE_VAL, -HUGE_VAL, 0, 0};
    std::vector<double> values(array.shape.elements() / array.shape[0]);
    double squares = 0;
    for (Index example = 0; example < array.shape[0]; ++example) {
        array.read(example * std::ssize(values), values);
        for (const double value : values) {
            input.least = std::min(input.least, value);
            input.most = std::max(input.most, value);
            input.mean += value;
            squares += value * value;
        }
    }
    const auto count = static_cast<double>(array.shape.elements());
    input.mean /= count;
    input.deviation = std::sqrt(std::max(squares / count - input.mean * input.mean, 0.0));
    return input;
}

} // namespace

ArrayPreview preview_arrays(const JobOptions& options, const network::ShapedNetwork& shaped) {
    refuse_idle_options(options, shaped);
    const Schema schema = network::schema_of(shaped, Purpose::Train);
    const auto examples = std::make_shared<const Examples>(open_examples(options.data, schema));
    ArrayPreview preview{examples->size(), count_targets(Dataset(examples))};
    for (const Field& field : schema.fields) {
        preview.inputs.push_back(survey(field.name, examples->array(field.name)));
    }
    return preview;
}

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
            {report::Paragraph{fmt::format("{} examples, with {} targets (measured).", format_count(preview.examples),
                                           format_count(preview.targets))},
             table}};
}

} // namespace vernier
