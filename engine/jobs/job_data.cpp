#include "engine/jobs/job_data.h"

#include "engine/io/digest.h"
#include "engine/jobs/data_reader.h"

namespace vernier {
namespace {

DataFile read_reviewed(DataReader& reader, const std::string& path, const JobOptions& options) {
    DataFile file{path};
    if (!path.empty()) {
        reader.read(file, options.skip_bad_rows ? DataReader::OnBadRow::List : DataReader::OnBadRow::Stop);
        reader.review(file);
    }
    return file;
}

JobData read_files(const JobOptions& options, Model& model, Monitor& monitor) {
    if (!options.val_data.empty() && options.val_fraction.value_or(0) > 0) {
        throw bad_input("--val-data and --val-fraction each choose the held-out rows; give one of them");
    }
    DataReader reader(options, model, monitor);
    DataFile training = read_reviewed(reader, options.data, options);
    DataFile held_out = read_reviewed(reader, options.val_data, options);
    reader.review_options();

    JobData data{.rows = std::move(training.rows),
                 .held_out = std::move(held_out.rows),
                 .row_tokens = options.seq.value_or(std::max(training.survey.longest_row, held_out.survey.longest_row)),
                 .sizes = reader.sizes(),
                 .digest = Digest().add(training.survey.digest).add(held_out.survey.digest).finish(),
                 .companions = reader.companions()};
    if (options.pack) {
        data.packing = options.no_shuffle ? JobData::Packing::InOrder : JobData::Packing::Tight;
    }
    data.sizes.step_tokens = std::min(options.batch * options.accumulate, data.rows.size()) * data.row_tokens;
    return data;
}

} // namespace

RowList JobData::list(const Dataset& data, std::vector<RecordNumber> records, RandomKey key) const {
    RowList listed(data, std::move(records));
    if (packing == Packing::InOrder) {
        listed.pack_in_order(row_tokens);
    } else if (packing == Packing::Tight) {
        listed.pack_tightly(row_tokens, key);
    }
    return listed;
}

JobData read_job_data(JobOptions& options, Model& model, Monitor& monitor) {
    const DecoderConfig& config = model.config();
    JobData data{.row_tokens = text_row_tokens(options, config)};
    if (!options.data.empty()) {
        data = read_files(options, model, monitor);
        for (std::string* path : {&options.data, &options.val_data, &options.chat_template}) {
            *path = path->empty() ? "" : absolute_path(*path);
        }
    }
    options.seq = data.row_tokens;
    if (data.row_tokens > config.context_length && !config.has_learned_positions()) {
        monitor.warn(fmt::format("--seq {} is longer than the {} tokens that the model was made for", data.row_tokens,
                                 config.context_length));
    }
    return data;
}

void require_data(const JobOptions& options) {
    if (options.data.empty()) {
        throw bad_input("--data is required: plain text, or records as JSONL, JSON, CSV or TSV");
    }
}

} // namespace vernier
