#include "engine/data/records/tokenize_file.h"

#include "engine/core/strings.h"
#include "engine/core/thread_pool.h"
#include "engine/data/records/preference_row.h"

#include <cmath>
#include <future>
#include <utility>

namespace vernier {
namespace {

constexpr std::size_t stretch_bytes = 1 << 16;
/// Enough that the threads end a round at nearly the same time.
constexpr Index stretches_per_thread = 8;

/// Tokenizes one stretch. An empty one marks the end of the file.
using Task = std::function<Tokenized()>;

BadRow bad_row(const RawRecord& record, std::string_view message) {
    const std::string place = record.place();
    std::string start = excerpt(record.text);
    start.resize(find_invalid_utf8(start).value_or(std::ssize(start)));
    return {record.line, place, std::string(message.substr(place.size() + 2)), trimmed(start)};
}

/// Truncated, if that is asked for. Empty if that leaves it no target.
std::optional<Row> within_limit(const Encoded& sequence, Index cut_at, Remarks& remarks) {
    const Row whole{sequence.ids, sequence.labels};
    const Row kept = cut_at > 0 ? whole.first(cut_at) : whole;
    remarks.truncated = kept.targets() < whole.targets() ? 1 : remarks.truncated;
    return kept.targets() == 0 && whole.targets() > 0 ? std::nullopt : std::optional(kept);
}

/// A pair gives two rows, if those are to be verdicts.
void add_preference(const EncodedRecord& record, const Tokenizing& how, Dataset& data, Remarks& remarks) {
    const std::optional<Row> chosen =
        within_limit(record.is_undesirable ? record.rejected : record.row, how.cut_at, remarks);
    const std::optional<Row> rejected =
        within_limit(record.is_undesirable ? record.row : record.rejected, how.cut_at, remarks);
    if (!chosen || !rejected) {
        remarks = {.unanswered = 1};
    } else if (std::ranges::equal(chosen->ids, rejected->ids)) {
        remarks = {.ties = 1};
    } else if (how.form == RowForm::Pairs || record.rejected.ids.empty()) {
        data.add(join_answers(*chosen, *rejected).row());
    } else {
        const std::array both{join_answers(*chosen, {}), join_answers({}, *rejected)};
        data.add(both[0].row());
        data.add(both[1].row());
    }
}

void add_record(const RawRecord& raw, const Tokenizing& how, Tokenized& stretch) {
    const EncodedRecord record = encode_record(raw, how);
    Remarks remarks{.empty_answers = record.has_empty_answer ? 1 : 0,
                    .first_empty_line = record.has_empty_answer ? raw.line : 0,
                    .dropped_reasoning = record.row.dropped_reasoning};
    if (how.form != RowForm::Examples) {
        try {
            add_preference(record, how, stretch.data, remarks);
        } catch (const Error& error) {
            throw error.at(raw.place());
        }
    } else if (record.is_undesirable) {
        remarks.undesirable = 1;
    } else {
        stretch.data.add({record.row.ids, record.row.labels});
    }
    stretch.remarks.append(remarks);
}

Tokenized encode_records(const std::vector<RawRecord>& records, const Tokenizing& how) {
    Tokenized stretch;
    for (const RawRecord& record : records) {
        try {
            add_record(record, how, stretch);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput) {
                throw;
            }
            stretch.remarks.append({1, {bad_row(record, error.what())}});
        }
    }
    return stretch;
}

std::function<Task()> record_tasks(TextReader& text, const Tokenizing& how) {
    return [&how, next = read_records(text, *how.layout)]() -> Task {
        constexpr std::size_t overhead = 64; // Of a record, so that a stretch of tiny ones is no larger in memory.
        std::vector<RawRecord> records;
        std::size_t bytes = 0;
        for (std::optional<RawRecord> record; bytes < stretch_bytes && (record = next());) {
            bytes += record->text.size() + overhead;
            records.push_back(std::move(*record));
        }
        if (records.empty()) {
            return {};
        }
        return [&how, records = std::move(records)] { return encode_records(records, how); };
    };
}

/// Cuts a text where the tokens of the parts are those of the whole.
class TextCutter {
public:
    TextCutter(TextReader& text, const Tokenizer& tokenizer) : text_(&text), tokenizer_(&tokenizer) {}

    Task operator()() {
        if (has_ended_) {
            return {};
        }
        const std::size_t cut = read_to_a_cut();
        std::string part = pending_.substr(0, cut);
        pending_.erase(0, cut);
        return [tokenizer = tokenizer_, part = std::move(part), is_first = std::exchange(is_first_, false),
                is_last = has_ended_] {
            std::vector<TokenId> ids;
            tokenizer->encode_part(part, is_first, ids);
            Tokenized stretch;
            stretch.data.add_text(is_first ? tokenizer->prefix() : std::span<const TokenId>{});
            stretch.data.add_text(ids);
            stretch.data.add_text(is_last ? tokenizer->suffix() : std::span<const TokenId>{});
            return stretch;
        };
    }

private:
    std::size_t read_to_a_cut() {
        // Doubling keeps the search linear in a text that has few places to cut.
        for (std::size_t wanted = stretch_bytes;; wanted = 2 * pending_.size()) {
            read_up_to(wanted);
            if (has_ended_) {
                return pending_.size();
            }
            if (const Index cut = tokenizer_->last_safe_cut(pending_).value_or(0); cut > 0) {
                return cut;
            }
        }
    }

    /// Stops only between characters.
    void read_up_to(std::size_t bytes) {
        const std::size_t checked = pending_.size();
        const Index line = text_->line();
        do {
            text_->take(text_->peek().size(), pending_);
        } while (pending_.size() < bytes && !text_->peek().empty());
        for (int i = 0; i < 3 && !text_->peek().empty() && continues_character(text_->peek().front()); ++i) {
            text_->take(1, pending_);
        }
        has_ended_ = text_->peek().empty();
        const std::string_view added = std::string_view(pending_).substr(checked);
        if (const std::optional<Index> offset = find_invalid_utf8(added)) {
            throw bad_input("{}: line {}: {}", text_->path().string(),
                            line + std::ssize(split_lines(added.substr(0, *offset + 1))) - 1,
                            describe_stray_byte(added[*offset]));
        }
    }

    TextReader* text_;
    const Tokenizer* tokenizer_;
    std::string pending_;
    bool is_first_ = true;
    bool has_ended_ = false;
};

using Round = std::vector<std::packaged_task<Tokenized()>>;

Round read_round(const std::function<Task()>& next, Index stretches) {
    Round round;
    while (std::ssize(round) < stretches) {
        Task task = next();
        if (!task) {
            break;
        }
        round.emplace_back(std::move(task));
    }
    return round;
}

} // namespace

void tokenize_file(const DataSource& source, const Tokenizing& how, Index threads,
                   const std::function<void(const Tokenized&)>& take, Monitor& monitor) {
    const Stopwatch stopwatch;
    const bool is_text = how.layout->kind == Layout::Kind::Text;
    TextReader text(source, how.layout->encoding);
    const std::function<Task()> next = is_text ? TextCutter(text, how.encoder->tokenizer()) : record_tasks(text, how);
    ThreadPool pool(std::min(threads, ceil_div(source.size(), stretch_bytes)));
    const Index stretches = stretches_per_thread * pool.size();
    Index tokens = 0;

    // One thread reads the next round while the others start on this one. Futures carry their exceptions here.
    for (Round round = read_round(next, stretches); !round.empty();) {
        monitor.throw_if_stopped();
        const Index bytes_done = std::llround(text.share_read() * static_cast<double>(source.size()));
        std::packaged_task<Round()> reading([&] { return read_round(next, stretches); });
        pool.for_each(std::ssize(round) + 1,
                      [&](Index task, Index /*thread*/) { task == 0 ? reading() : round[task - 1](); });
        for (auto& task : round) {
            const Tokenized stretch = task.get_future().get();
            if (is_text) {
                try {
                    require_embeddings(stretch.data.tokens(), how.vocabulary_size, tokens);
                } catch (const Error& error) {
                    throw error.at(source.path().string());
                }
                tokens += std::ssize(stretch.data.tokens());
            }
            take(stretch);
        }
        monitor.progress({"tokenize", Progress::Unit::Bytes, bytes_done, source.size(), stopwatch.seconds()});
        round = reading.get_future().get();
    }
    source.require_unchanged();
}

Index bytes_in_flight(const DataSource& source, Index threads) {
    return std::min(source.size(), 2 * threads * stretches_per_thread * static_cast<Index>(stretch_bytes));
}

} // namespace vernier
