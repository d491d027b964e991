#include "engine/jobs/data/job_data.h"

#include "engine/formats/digest.h"
#include "engine/jobs/data/data_reader.h"
#include "engine/jobs/data/example_data.h"
#include "engine/jobs/option_subsets.h"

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

JobData read_files(JobOptions& options, Model& model, Monitor& monitor) {
    DataReader reader(options, model, monitor);
    DataFile training = read_reviewed(reader, options.data, options);
    DataFile held_out = read_reviewed(reader, options.val_data, options);
    reader.review_options();
    options.date = options.date.empty() ? reader.date() : options.date;

    const Index row_tokens = options.seq.value_or(std::max(training.survey.longest_row, held_out.survey.longest_row));
    for (DataFile* file : {&training, &held_out}) {
        // The other file's records have lengthened the rows. A repeat of the run would cut this text at that length.
        if (file->layout.kind == Layout::Kind::Text && !file->path.empty() && !options.seq &&
            file->survey.longest_row < row_tokens) {
            file->rows.set_row_tokens(row_tokens);
            file->survey = survey_rows(file->rows, monitor);
        }
    }
    JobData data{.rows = std::move(training.rows),
                 .held_out = std::move(held_out.rows),
                 .row_tokens = row_tokens,
                 .sizes = reader.sizes(),
                 .digest = Digest().add(training.survey.digest).add(held_out.survey.digest).finish(),
                 .is_read_as_first = reader.is_read_as_first(),
                 .has_conversations = reader.has_conversations(),
                 .companions = reader.companions()};
    if (options.pack) {
        data.packing = options.no_shuffle ? JobData::Packing::InOrder : JobData::Packing::Tight;
    }
    data.sizes.step_tokens = std::min(options.rows_per_step(), data.rows.size()) * data.row_tokens;
    return data;
}

/// A plan can be made with no data, and --pack shapes that too.
void warn_of_idle_options(const JobOptions& options, Monitor& monitor) {
    for (const OptionSpec& spec : option_table()) {
        // Generation has a use for those of chats.
        if (is_for_reading(spec) && spec.group != OptionGroup::Text && spec.text(options) != spec.text({})) {
            monitor.warn(fmt::format("{} changes nothing without --data", spec.flag()));
        }
    }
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
    if (!options.data.empty() && !options.val_data.empty() && options.val_fraction.value_or(0) > 0) {
        throw bad_input("--val-data and --val-fraction each choose the held-out rows; give one of them");
    }
    if (model.network() != nullptr) {
        return read_example_data(options, *model.network());
    }
    const DecoderConfig& config = model.config();
    JobData data{.row_tokens = text_row_tokens(options, config)};
    if (options.data.empty()) {
        warn_of_idle_options(options, monitor);
    } else {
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
        throw bad_input(
            "--data is required: plain text, or records as JSONL, JSON, CSV or TSV; for a graph file, arrays");
    }
}

} // namespace vernier
