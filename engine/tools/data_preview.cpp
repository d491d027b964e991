#include "engine/tools/data_preview.h"

#include "engine/data/data_reader.h"
#include "engine/data/examples.h"
#include "engine/data/run_data.h"
#include "engine/models/open_model.h"
#include "engine/planner/adaptation.h"
#include "engine/planner/resolve.h"
#include "engine/train/objectives/objectives.h"

namespace vernier {
namespace {

std::vector<ShownRow> first_rows(const Dataset& data, Index count) {
    std::vector<ShownRow> rows;
    for (Index i = 0; i < std::min(count, data.size()); ++i) {
        const Row row = data[i];
        rows.push_back({.ids = {row.ids.begin(), row.ids.end()},
                        .labels = {row.labels.begin(), row.labels.end()},
                        .lost_tokens = data.lost_after(i),
                        .answers = row.answers});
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

/// Leaves in `files` those that it has begun to read.
void read_all(DataReader& reader, std::vector<DataFile>& files, bool for_validation, bool skips_bad_rows) {
    for (DataFile& found : reader.find_files(for_validation)) {
        DataFile& file = files.emplace_back(std::move(found));
        reader.read(file, DataReader::OnBadRow::List);
        if (!skips_bad_rows) {
            refuse_bad_rows(file.path, file.remarks);
        }
        reader.review(file);
    }
}

Remarks joined_remarks(std::span<const DataFile> files) {
    Remarks all;
    for (const DataFile& file : files) {
        Remarks own = file.remarks;
        for (BadRow& row : own.first_bad_rows) {
            row.place = files.size() > 1 ? fmt::format("{}: {}", file.path, row.place) : row.place;
        }
        all.append(own);
    }
    return all;
}

DataFindings findings_of(const Dataset& data, const Dataset& validation, const Layout& layout, Model& model,
                         Monitor& monitor) {
    std::optional<Detokenizer> detokenizer;
    try {
        if (layout.marks_replies()) {
            detokenizer.emplace(TokenizerFile(model.files()).json.root());
        }
    } catch (const Error& /*has_no_usable_tokenizer*/) {
        monitor.throw_if_stopped();
    }
    return detokenizer ? examine_data(data, validation, std::bind_front(&Detokenizer::decode, &*detokenizer))
                       : examine_data(data, validation, nullptr);
}

} // namespace

DataPreview preview_data(const RunOptions& options, Monitor& monitor, const PreviewRequest& request) {
    require_data(options);
    const std::unique_ptr<Model> model = open_model(options.model, monitor, options.adapter);
    if (const network::ShapedNetwork* shaped = network_of(*model)) {
        return {.path = options.data, .arrays = preview_arrays(options, *shaped)};
    }
    add_tokens(options, dynamic_cast<LanguageModel&>(*model));
    DataConfig config = data_config(options, language_model(*model).config());
    const ObjectiveKind* asked = registered_objectives().asked_for(options);
    config.form = asked != nullptr ? std::optional(asked->form) : std::nullopt;
    DataReader reader(config, model->files(), monitor);
    std::vector<DataFile> files;
    std::vector<DataFile> validation;
    DataPreview preview{options.data};
    try {
        read_all(reader, files, false, options.skip_bad_rows);
        read_all(reader, validation, true, options.skip_bad_rows);
        reader.review_options();
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput) {
            throw;
        }
        preview.problem = error.what();
    }
    if (files.empty()) {
        return preview;
    }
    const Dataset data = joined_rows(files);
    preview.files = std::ssize(files);
    preview.layout = (preview.problem.empty() ? files.front() : files.back()).layout;
    preview.form = reader.form();
    preview.objectives = registered_objectives().names_for(preview.layout.form());
    preview.remarks = joined_remarks(files);
    preview.stats = files.size() > 1 ? row_stats_of(data, monitor) : files.front().stats;
    preview.findings = findings_of(data, joined_rows(validation), preview.layout, *model, monitor);
    preview.row_tokens = options.seq.value_or(preview.stats.longest_sequence);
    preview.packed_rows =
        preview.form == RowForm::Examples ? count_packed_rows(preview.stats, preview.row_tokens) : preview.stats.rows;
    preview.rows = first_rows(data, request.rows);
    if (request.with_pieces && !preview.rows.empty()) {
        add_pieces(preview.rows, encoder_for_showing(reader, monitor));
    }
    return preview;
}

} // namespace vernier
