#include "engine/data/run_data.h"

#include "engine/data/data_reader.h"
#include "engine/formats/digest.h"

namespace vernier {
namespace {

DataFile read_reviewed(DataReader& reader, const std::string& path, const DataConfig& config) {
    DataFile file{path};
    if (!path.empty()) {
        reader.read(file, config.skips_bad_rows ? DataReader::OnBadRow::List : DataReader::OnBadRow::Stop);
        reader.review(file);
    }
    return file;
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
    DataFile training = read_reviewed(reader, config.path, config);
    DataFile validation = read_reviewed(reader, config.validation_path, config);
    reader.review_options();

    const Index row_tokens =
        config.row_tokens.value_or(std::max(training.stats.longest_row, validation.stats.longest_row));
    for (DataFile* file : {&training, &validation}) {
        // The other file's records have lengthened the rows. A repeat of the run would cut this text at that length.
        if (file->layout.kind == Layout::Kind::Text && !file->path.empty() && !config.row_tokens &&
            file->stats.longest_row < row_tokens) {
            file->rows.set_row_tokens(row_tokens);
            file->stats = row_stats_of(file->rows, monitor);
        }
    }
    training.stats.longest_row = std::max(training.stats.longest_row, validation.stats.longest_row);
    return {.rows = std::move(training.rows),
            .validation = std::move(validation.rows),
            .row_tokens = row_tokens,
            .packing = config.packing,
            .stats = training.stats,
            .date = reader.date(),
            .sizes = reader.sizes(),
            .digest = Digest().add(training.stats.digest).add(validation.stats.digest).finish(),
            .is_read_as_first = reader.is_read_as_first(),
            .has_conversations = reader.has_conversations(),
            .companions = reader.companions()};
}

} // namespace vernier
