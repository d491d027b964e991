#include "engine/jobs/data/data_preview.h"

#include "engine/jobs/data/data_reader.h"
#include "engine/jobs/data/job_data.h"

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
Index count_packed_rows(const RowSurvey& survey, Index row_tokens) {
    Index rows = 0;
    pack_lengths({survey.row_lengths.begin(), survey.row_lengths.end()}, row_tokens,
                 [&](Index /*length*/, bool starts_row) { rows += starts_row ? 1 : 0; });
    return rows;
}

} // namespace

DataPreview preview_data(const JobOptions& options, Monitor& monitor, const PreviewRequest& request) {
    require_data(options);
    Model model(options.model, monitor, options.adapter);
    if (model.network() != nullptr) {
        return {.path = options.data, .arrays = preview_arrays(options, *model.network())};
    }
    DataReader reader(options, model, monitor);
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
    preview.row_tokens = options.seq.value_or(file.survey.longest_row);
    preview.packed_rows = count_packed_rows(file.survey, preview.row_tokens);
    preview.rows = first_rows(file.rows, request.rows);
    if (request.with_pieces && !preview.rows.empty()) {
        add_pieces(preview.rows, encoder_for_showing(reader, monitor));
    }
    preview.layout = std::move(file.layout);
    preview.remarks = std::move(file.remarks);
    preview.survey = std::move(file.survey);
    return preview;
}

} // namespace vernier
