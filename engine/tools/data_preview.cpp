#include "engine/tools/data_preview.h"

#include "engine/data/data_reader.h"
#include "engine/data/examples.h"
#include "engine/data/run_data.h"
#include "engine/models/open_model.h"
#include "engine/planner/resolve.h"

namespace vernier {
namespace {

std::vector<ShownRow> first_rows(const Dataset& data, Index count) {
    std::vector<ShownRow> rows;
    for (Index i = 0; i < std::min(count, data.size()); ++i) {
        const Row row = data[i];
        rows.push_back({.ids = {row.ids.begin(), row.ids.end()},
                        .labels = {row.labels.begin(), row.labels.end()},
                        .lost_tokens = data.lost_after(i)});
    }
    return rows;
}

/// Ready ids need no tokenizer, so one that is missing or unusable only leaves them as numbers.
const Encoder* encoder_for_showing(DataReader& reader, Monitor& monitor) {
    try {
        return &reader.encoder();
    } catch (const Error&) {
        monitor.throw_if_stopped();
        return nullptr;
    }
}

void add_pieces(std::vector<ShownRow>& rows, const Encoder* encoder) {
    for (ShownRow& row : rows) {
        if (encoder != nullptr) {
            row.pieces = encoder->pieces(row.ids);
            continue;
        }
        for (const TokenId id : row.ids) {
            row.pieces.push_back(fmt::format("{} ", id));
        }
    }
}

/// Packing depends only on the lengths, so this needs no list of the records.
Index count_packed_rows(const RowStats& stats, Index row_tokens) {
    Index rows = 0;
    pack_lengths({stats.row_lengths.begin(), stats.row_lengths.end()}, row_tokens,
                 [&](Index /*length*/, bool starts_row) { rows += starts_row ? 1 : 0; });
    return rows;
}

ArrayPreview::Input array_stats(const std::string& name, const StoredArray& array) {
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

/// Throws the Error that training would.
ArrayPreview preview_arrays(const RunOptions& options, const network::ShapedNetwork& shaped) {
    refuse_idle_options(options, shaped);
    const Schema schema = network::schema_of(shaped, Purpose::Train);
    const auto examples = std::make_shared<const Examples>(open_examples(options.data, schema));
    ArrayPreview preview{examples->size(), count_targets(Dataset(examples))};
    for (const Field& field : schema.fields) {
        preview.inputs.push_back(array_stats(field.name, examples->array(field.name)));
    }
    return preview;
}

} // namespace

DataPreview preview_data(const RunOptions& options, Monitor& monitor, const PreviewRequest& request) {
    require_data(options);
    const std::unique_ptr<Model> model = open_model(options.model, monitor, options.adapter);
    if (const network::ShapedNetwork* shaped = network_of(*model)) {
        return {.path = options.data, .arrays = preview_arrays(options, *shaped)};
    }
    const DataConfig config = data_config(options, language_model(*model).config());
    DataReader reader(config, model->files(), monitor);
    DataFile file{options.data};
    DataPreview preview{options.data};
    try {
        reader.read(file, DataReader::OnBadRow::List);
        if (!options.skip_bad_rows) {
            refuse_bad_rows(file.path, file.remarks);
        }
        reader.review(file);
        reader.review_options();
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput) {
            throw;
        }
        preview.problem = error.what();
    }
    preview.row_tokens = options.seq.value_or(file.stats.longest_row);
    preview.packed_rows = count_packed_rows(file.stats, preview.row_tokens);
    preview.rows = first_rows(file.rows, request.rows);
    if (request.with_pieces && !preview.rows.empty()) {
        add_pieces(preview.rows, encoder_for_showing(reader, monitor));
    }
    preview.layout = std::move(file.layout);
    preview.remarks = std::move(file.remarks);
    preview.stats = std::move(file.stats);
    return preview;
}

} // namespace vernier
