#include "engine/data/data_reader.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/data/data_names.h"
#include "engine/data/records/token_cache.h"
#include "engine/data/shards.h"
#include "engine/formats/parquet.h"

#include <fmt/ranges.h>

#include <utility>

namespace vernier {
namespace {

bool has_subsets(const std::string& name) {
    return has_splits(name) || data_extension(name).starts_with(".xls");
}

/// Spark writes a file for each part of its work, even if that has no rows.
std::vector<fs::path> without_empty(const std::vector<fs::path>& shards, const Monitor& monitor) {
    QuietMonitor quiet(monitor);
    std::vector<fs::path> filled;
    std::ranges::copy_if(shards, std::back_inserter(filled), [&](const fs::path& shard) {
        std::error_code unknown;
        return shards.size() == 1 || fs::file_size(shard, unknown) > stream_block_bytes ||
               DataSource(shard, quiet).size() > 0;
    });
    return filled.empty() ? shards : filled;
}

/// Whether a file makes rows as it is, and lacks a column that the turns are made of.
bool needs_no_turns(const DataSource& source, const DataFormat& format, const DataFormat& plain,
                    const Monitor& monitor) {
    QuietMonitor quiet(monitor);
    const Layout own = find_layout(source, plain, quiet);
    const auto is_there = [&](const std::string& column) { return find_column(own.columns, column).has_value(); };
    return own.problem.empty() && !(std::ranges::all_of(format.user.columns(), is_there) &&
                                    std::ranges::all_of(format.assistant.columns(), is_there));
}

void refuse_idle_choices(const DataConfig& config) {
    const std::vector<std::string> names = data_names(config.path);
    if (!config.format.split.empty() && std::ranges::none_of(names, has_splits)) {
        throw bad_input("--split applies only to a folder or a data set on the hub, and {} is none", config.path);
    }
    if (!config.format.subset.empty() && std::ranges::none_of(names, has_subsets)) {
        throw bad_input("--subset applies only to a workbook, a folder or a data set on the hub, and {} is none",
                        config.path);
    }
}

/// Of all that decides the tokens. The length of a row is not among that.
std::string cache_key(const DataSource& source, const Tokenizing& how, Monitor& monitor) {
    const std::string encoder = how.encoder != nullptr ? how.encoder->fingerprint() : "";
    return Digest()
        .add(fmt::format("{}\n{}\n{}\n{}\n{}", token_file_magic, source.digest(monitor), how.vocabulary_size, encoder,
                         how.layout->fingerprint()))
        .add(how.form == RowForm::Examples ? "" : fmt::format("\n{} {}", static_cast<int>(how.form), how.cut_at))
        .finish();
}

/// Ready ids with no labels or mask do not say where a reply ends, or whether there is one.
Overflow overflow_of(const Layout& layout, bool truncates) {
    if (truncates || (!layout.marks_replies() && !layout.needs_tokenizer())) {
        return Overflow::Truncate;
    }
    return layout.marks_replies() ? Overflow::WholeReplies : Overflow::Continue;
}

/// Whether the first release may have made other rows of it. Of ready ids, it cut long ones anywhere and knew no mask.
bool may_have_differed(const DataFile& file) {
    const Columns found = file.layout.columns_found();
    const bool has_mask = found.contains(Part::AssistantMasks) || found.contains(Part::CompletionMask);
    return !file.layout.header.dialect.has_columns || file.stats.continued > 0 ||
           (file.layout.marks_replies() && (file.layout.needs_tokenizer() || has_mask || file.stats.lost.rows > 0));
}

void require_form(const DataFile& file, RowForm form) {
    if (form == RowForm::Pairs && file.layout.form() != RowForm::Pairs) {
        throw bad_input("{}: the run learns from pairs, so each record needs the columns chosen and rejected; see "
                        "--objective and --columns",
                        file.path);
    }
    if (form == RowForm::Verdicts && file.layout.form() == RowForm::Examples) {
        throw bad_input("{}: the run learns from verdicts, so each record needs a label that is true or false, or "
                        "chosen and rejected; see --objective and --columns",
                        file.path);
    }
}

std::vector<std::string> remarks_on_preferences(const DataFile& file, RowForm form) {
    const Remarks& remarks = file.remarks;
    std::vector<std::string> sentences;
    if (form == RowForm::Examples && file.layout.form() == RowForm::Pairs) {
        sentences.emplace_back("the records are pairs, of which only the chosen answers are used");
    }
    if (form == RowForm::Verdicts && (file.stats.rejected == 0 || file.stats.rejected == file.stats.rows)) {
        sentences.push_back(
            fmt::format("every label is {}, so there is nothing to tell apart", file.stats.rejected == 0));
    }
    for (const auto& [count, what] :
         {std::pair{remarks.undesirable, "records are left out, because their label is false"},
          {remarks.ties, "pairs are left out, because their answers are the same"},
          {remarks.truncated, "records have an answer that is truncated at --seq"},
          {remarks.unanswered, "records are left out, because --seq ends within their prompt"}}) {
        if (count > 0) {
            sentences.push_back(fmt::format("{} {}", format_count(count), what));
        }
    }
    return sentences;
}

std::string_view answer_name(const RecordShape& shape) {
    if (shape.required.empty()) {
        return "cell for --assistant";
    }
    const Part last = shape.required.back();
    return last == Part::Messages || last == Part::Conversations || last == Part::Rejected ? "reply" : name_of(last);
}

std::string describe(const BadRow& row) {
    return fmt::format("{}: {}", row.place, row.cause);
}

} // namespace

DataReader::DataReader(const DataConfig& config, ModelFiles& files, Monitor& monitor)
    : config_(&config), files_(&files), monitor_(&monitor), form_(config.form) {}

std::vector<DataFile> DataReader::find_files(bool for_validation) const {
    refuse_idle_choices(*config_);
    const SplitRequest request{config_->format.subset, for_validation ? "" : config_->format.split, for_validation};
    const std::vector<std::string> names = data_names(for_validation ? config_->validation_path : config_->path);
    std::vector<DataFile> files;
    for (std::size_t source = 0; source < names.size(); ++source) {
        const std::vector<fs::path> shards = without_empty(find_shards(names[source], request, *monitor_), *monitor_);
        Index bytes = 0;
        for (const fs::path& shard : shards) {
            std::error_code unknown;
            bytes += std::max<Index>(static_cast<Index>(fs::file_size(shard, unknown)), 0);
        }
        for (const fs::path& shard : shards) {
            files.push_back({.path = shard,
                             .source = source,
                             .sheet = for_validation ? "" : config_->format.subset,
                             .may_lack_turns = for_validation || names.size() > 1,
                             .is_later_shard = &shard != shards.data(),
                             .has_large_source = bytes >= large_text_bytes});
        }
    }
    return files;
}

void DataReader::for_each_record(DataFile& file,
                                 const std::function<void(const RawRecord&, const Tokenizing&)>& visit) {
    const DataSource source(file.path, *monitor_, file.sheet);
    const Tokenizing how = prepare_for(source, file);
    if (file.layout.kind == Layout::Kind::Text) {
        throw bad_input("{}: this is plain text, and has no records", file.path);
    }
    TextReader text(source, file.layout.encoding);
    const RecordReader next = read_records(text, file.layout);
    while (const std::optional<RawRecord> record = next()) {
        monitor_->throw_if_stopped();
        visit(*record, how);
    }
}

void DataReader::read(DataFile& file, OnBadRow on_bad_row) {
    const DataSource source(file.path, *monitor_, file.sheet);
    Tokenized tokenized = tokenize(source, prepare_for(source, file), on_bad_row,
                                   file.has_large_source || source.size() >= large_text_bytes);
    file.rows = std::move(tokenized.data);
    file.remarks = std::move(tokenized.remarks);
    if (on_bad_row == OnBadRow::Stop) {
        refuse_bad_rows(file.path, file.remarks); // Those that a cache remembers.
    }
    file.rows.set_row_tokens(file.layout.kind == Layout::Kind::Text
                                 ? config_->text_row_tokens()
                                 : config_->row_tokens.value_or(config_->context_length),
                             overflow_of(file.layout, config_->truncates && form() == RowForm::Examples));
    file.stats = row_stats_of(file.rows, *monitor_);
    is_read_as_first_ =
        is_read_as_first_ && !may_have_differed(file) && !(encoder_ && encoder_->was_tokenizer_completed());
    sizes_.dataset += file.rows.bytes();
    sizes_.rows += file.rows.size();
    sizes_.is_mapped = sizes_.is_mapped || file.rows.is_mapped();
}

Encoder& DataReader::encoder() {
    if (!encoder_) {
        const TokenizerFile file(*files_);
        encoder_.emplace(file, *files_, config_->chat, *monitor_);
        sizes_.tokenizer_file = file.stored_bytes;
        sizes_.vocabulary = config_->vocabulary_size;
    }
    return *encoder_;
}

Tokenizing DataReader::prepare_for(const DataSource& source, DataFile& file) {
    DataFormat plain = config_->format;
    plain.user = plain.assistant = {};
    const bool is_plain = !config_->format.makes_turns() ||
                          (file.may_lack_turns && needs_no_turns(source, config_->format, plain, *monitor_));
    has_turns_ = has_turns_ || !is_plain;
    const Layout& layout = file.layout = find_layout(source, is_plain ? plain : config_->format, *monitor_);
    if (!layout.problem.empty()) {
        throw bad_input("{}: {}", file.path, layout.problem);
    }
    form_ = form_.value_or(layout.form());
    require_form(file, form());
    sizes_.libraries = source.container() == DataSource::Container::Parquet ? parquet_library_bytes : sizes_.libraries;
    has_records_ = has_records_ || layout.kind != Layout::Kind::Text;
    if (layout.has_conversations && !std::exchange(has_conversations_, true)) {
        encoder().prepare_chat(*monitor_);
    }
    return {&layout, layout.needs_tokenizer() ? &encoder() : nullptr, config_->vocabulary_size, form(),
            config_->truncates ? config_->row_tokens.value_or(config_->context_length) : 0};
}

Tokenized DataReader::tokenize(const DataSource& source, const Tokenizing& how, OnBadRow on_bad_row, bool is_large) {
    const Index threads = config_->threads;
    sizes_.in_flight = std::max(sizes_.in_flight, bytes_in_flight(source, threads));
    const Tokenize tokenize = [&](const auto& take) {
        const auto take_if_good = [&](const Tokenized& stretch) {
            if (on_bad_row == OnBadRow::Stop) {
                refuse_bad_rows(source.path(), stretch.remarks);
            }
            take(stretch);
        };
        tokenize_file(source, how, threads, take_if_good, *monitor_);
    };
    return is_large ? tokenize_once(cache_key(source, how, *monitor_), tokenize, *monitor_)
                    : tokenize_in_memory(tokenize);
}

void DataReader::review(const DataFile& file) const {
    const auto warn = [&](const std::string& message) { monitor_->warn(fmt::format("{}: {}", file.path, message)); };
    const Remarks& remarks = file.remarks;
    const RowStats& stats = file.stats;
    if (remarks.bad_rows > 0 && stats.records == 0) {
        throw bad_input("{}: every record is bad, from {}", file.path, describe(remarks.first_bad_rows.front()));
    }
    if (remarks.bad_rows > 0 && config_->skips_bad_rows) {
        warn(fmt::format("{} of {} records are bad, and were skipped; `vernier data` lists them; the first is at {}",
                         format_count(remarks.bad_rows), format_count(remarks.bad_rows + stats.records),
                         describe(remarks.first_bad_rows.front())));
    }
    if (stats.targets == 0 && stats.lost.targets > 0) {
        throw bad_input("{}: there are no targets left: {}", file.path, describe_truncation(stats));
    }
    if (stats.rows == 0 && remarks.ties + remarks.unanswered > 0) {
        throw bad_input("{}: no row is left: {}", file.path, remarks_on_preferences(file, form()).back());
    }
    if (stats.targets == 0) {
        throw bad_input(
            "{}: there are no targets: {}", file.path,
            file.layout.has_conversations
                ? "no conversation has a turn of the assistant's that is to be learned"
                : fmt::format("a row needs two tokens, and a label other than {} after its first", no_label));
    }
    if (const std::vector<std::string> unread = file.layout.unread_columns();
        !unread.empty() && config_->format.columns.empty() && file.layout.user.text().empty() && !file.is_later_shard) {
        warn(fmt::format("these columns are not read: {}; see --columns",
                         excerpt(fmt::to_string(fmt::join(unread, ", ")))));
    }
    if (stats.lost.rows > 0) {
        warn(describe_truncation(stats));
    }
    if (stats.idle_rows > 0) {
        warn(fmt::format("{} of {} rows have no targets; the first is row {}", format_count(stats.idle_rows),
                         format_count(stats.rows), stats.first_idle_row));
    }
    std::ranges::for_each(remarks_on_preferences(file, form()), warn);
    if (remarks.dropped_reasoning > 0) {
        warn(fmt::format("the reasoning of {} replies is not learned: the template cuts it from earlier turns, as in a "
                         "chat, or marks it as no target",
                         format_count(remarks.dropped_reasoning)));
    }
    if (remarks.empty_answers > 0) {
        warn(fmt::format("{} of {} records have an empty {}; the first is at {} {}",
                         format_count(remarks.empty_answers), format_count(stats.records),
                         answer_name(*file.layout.mapping.shape), file.layout.counts_rows() ? "row" : "line",
                         remarks.first_empty_line));
    }
}

void DataReader::review_options() const {
    const auto warn_if = [&](bool is_idle, std::string_view flag, std::string_view reason) {
        if (is_idle) {
            monitor_->warn(fmt::format("{} changes nothing, since {} {}", flag, config_->path, reason));
        }
    };
    warn_if(!has_conversations_ && !config_->chat.defaults.system.empty(), "--system", "holds no conversations");
    warn_if(!has_conversations_ && !config_->chat.template_file.empty(), "--chat-template", "holds no conversations");
    warn_if(!has_conversations_ && !config_->chat.defaults.variables.empty(), "--template-var",
            "holds no conversations");
    warn_if(!has_turns_ && config_->format.makes_turns(), "--user", "has no file with its columns and --assistant's");
    warn_if(!has_records_ && config_->truncates, "--truncate", "is plain text, and has no records");
    warn_if(!has_records_ && config_->skips_bad_rows, "--skip-bad-rows", "is plain text, and has no records");
    warn_if(!has_records_ && config_->packing != RowPacking::None, "--pack",
            "is plain text, whose rows are full already");
}

Companions DataReader::companions() const {
    return encoder_ ? encoder_->companions() : Companions{};
}

Dataset joined_rows(std::span<DataFile> files) {
    std::vector<Dataset> parts;
    for (DataFile& file : files) {
        parts.push_back(std::move(file.rows));
    }
    return Dataset::joined(std::move(parts));
}

void refuse_bad_rows(const std::string& path, const Remarks& remarks) {
    if (remarks.bad_rows > 0) {
        throw bad_input("{}: {} (`vernier data` lists the bad records, and --skip-bad-rows leaves them out)", path,
                        describe(remarks.first_bad_rows.front()));
    }
}

} // namespace vernier
