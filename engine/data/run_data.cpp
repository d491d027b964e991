#include "engine/data/run_data.h"

#include "engine/data/data_reader.h"
#include "engine/formats/digest.h"

#include <cmath>

namespace vernier {
namespace {

std::vector<DataFile> read_reviewed(DataReader& reader, bool for_validation, const DataConfig& config) {
    std::vector<DataFile> files = reader.find_files(for_validation);
    for (DataFile& file : files) {
        reader.read(file, config.skips_bad_rows ? DataReader::OnBadRow::List : DataReader::OnBadRow::Stop);
        reader.review(file);
    }
    return files;
}

Index longest_of(const std::vector<DataFile>& files, Index RowStats::* what = &RowStats::longest_sequence) {
    Index longest = 0;
    for (const DataFile& file : files) {
        longest = std::max(longest, file.stats.*what);
    }
    return longest;
}

/// Another file's records have lengthened the rows. A repeat of the run would cut plain text at that length.
void lengthen_text_rows(std::vector<DataFile>& files, Index row_tokens, Monitor& monitor) {
    for (DataFile& file : files) {
        if (file.layout.kind == Layout::Kind::Text && file.stats.longest_row < row_tokens) {
            file.rows.set_row_tokens(row_tokens);
            file.stats = row_stats_of(file.rows, monitor);
        }
    }
}

RowStats stats_of(const std::vector<DataFile>& files, const Dataset& joined, Monitor& monitor) {
    return files.size() > 1 ? row_stats_of(joined, monitor) : files.empty() ? RowStats{} : files.front().stats;
}

/// A plan must allow for a batch that has all the copies of the longest rows.
void apply_weights(const std::vector<DataFile>& files, const std::vector<double>& weights, RunData& data) {
    for (const DataFile& file : files) {
        data.weights.push_back(
            {(data.weights.empty() ? 0 : data.weights.back().end) + file.stats.rows, weights[file.source]});
        const auto copies = static_cast<Index>(std::ceil(weights[file.source])) - 1;
        data.stats.rows += copies * file.stats.rows;
        data.stats.tokens += copies * file.stats.tokens;
        data.stats.targets += copies * file.stats.targets;
        data.sizes.rows += copies * file.stats.rows;
        for (const auto& [length, count] : file.stats.row_lengths) {
            data.stats.row_lengths[length] += copies * count;
        }
    }
}

} // namespace

RowList RunData::list(const Dataset& data, std::vector<RecordNumber> records, RandomKey key) const {
    RowList listed(data, std::move(records));
    if (packing == RowPacking::InOrder) {
        listed.pack_in_order(row_tokens);
    } else if (packing == RowPacking::Tight) {
        listed.pack_tightly(row_tokens, key);
    }
    return listed;
}

RunData read_run_data(const DataConfig& config, ModelFiles& files, Monitor& monitor) {
    DataReader reader(config, files, monitor);
    std::vector<DataFile> training = read_reviewed(reader, false, config);
    std::vector<DataFile> validation = read_reviewed(reader, true, config);
    reader.review_options();

    const Index row_tokens = config.row_tokens.value_or(std::max(longest_of(training), longest_of(validation)));
    if (!config.row_tokens) {
        lengthen_text_rows(training, row_tokens, monitor);
        lengthen_text_rows(validation, row_tokens, monitor);
    }
    RunData data{.rows = joined_rows(training),
                 .validation = joined_rows(validation),
                 .row_tokens = row_tokens,
                 .form = reader.form(),
                 .stored_form = training.front().layout.form(),
                 .packing = config.packing,
                 .date = reader.date(),
                 .sizes = reader.sizes(),
                 .is_read_as_first = reader.is_read_as_first(),
                 .has_conversations = reader.has_conversations(),
                 .companions = reader.companions()};
    data.stats = stats_of(training, data.rows, monitor);
    data.stats.longest_row = std::max(data.stats.longest_row, longest_of(validation, &RowStats::longest_row));
    data.digest = Digest().add(data.stats.digest).add(stats_of(validation, data.validation, monitor).digest).finish();
    if (!config.weights.empty()) {
        apply_weights(training, config.weights, data);
    }
    return data;
}

} // namespace vernier
