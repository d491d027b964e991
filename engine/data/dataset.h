#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/files.h"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace vernier {

class Examples;
class MappedFile;

/// The label of a token that carries no loss.
inline constexpr std::int32_t no_label = -100;

/// What the rows of a data set are.
enum class RowForm : std::uint8_t {
    Examples, ///< Each is to be imitated.
    Pairs,    ///< Each has a chosen and a rejected answer to its prompt.
    Verdicts, ///< Each has only one of those.
};

/// Where the answers of a preference start. Its row is the prompt, the chosen answer and the rejected one, each of
/// which follows on from the prompt. Either may be empty, and the prompt has no targets.
struct Answers {
    std::int32_t chosen;
    std::int32_t rejected;
};

/// Token ids with their labels, as Hugging Face has them: equally long, and not yet shifted.
struct Row {
    std::span<const std::int32_t> ids;
    std::span<const std::int32_t> labels;
    Index index = 0; ///< In its data set. A packed row has that of its first record.
    /// Of a packed row: each token's place in its own record. Empty means 0, 1, 2 and so on.
    std::span<const std::int32_t> positions;
    /// For a network, the row has no tokens, and is the example of these at its index.
    const Examples* examples = nullptr;
    std::optional<Answers> answers; ///< If it is a preference.

    /// The labels that carry loss. Nothing predicts the first.
    [[nodiscard]] Index targets() const;
    /// Of its longest sequence: a preference's answers are no part of each other's.
    [[nodiscard]] Index length() const;
    /// As a plain row. That of a preference's prompt and chosen answer is first(answers->rejected).
    [[nodiscard]] Row first(Index tokens) const;
};

Index count_targets(std::span<const Row> rows);
/// What a speed counts: all their tokens, or a network's targets.
Index count_processed(std::span<const Row> rows);

/// All of them, if there are fewer.
inline std::span<const Row> first_of(std::span<const Row> rows, Index count) {
    return rows.first(std::min(count, std::ssize(rows)));
}

/// Where a record lies among a data set's tokens. The cache stores these as they are.
struct RecordPlace {
    Index first = 0;
    std::int32_t length = 0;
    std::int32_t labels_offset = 0; ///< From the ids. 0 if the labels are the ids, which are then stored once.

    /// A preference has its Answers between its ids and its labels.
    [[nodiscard]] bool has_answers() const { return labels_offset > length; }
};

/// What becomes of a record that is longer than a row.
enum class Overflow : std::uint8_t {
    Truncate,
    WholeReplies, ///< It keeps the runs of targets that fit whole. If none does, or it is a preference, it has no row.
    Continue,     ///< It goes on in the next row.
};

/// Unpadded rows, in file order: records, or else one text that is cut into rows. Tokens are held whole, in memory or
/// in a mapped file, so the length of a row can be settled after tokenizing.
class Dataset {
public:
    Dataset() = default;
    /// Both spans lie in the file.
    Dataset(std::shared_ptr<const MappedFile> file, std::span<const std::int32_t> tokens,
            std::span<const RecordPlace> places);
    /// A row for each.
    explicit Dataset(std::shared_ptr<const Examples> examples) : examples_(std::move(examples)) {}

    /// The rows of each, in turn. They are complete, and their rows' length is settled.
    static Dataset joined(std::vector<Dataset> parts);

    void add(Row record);
    void add_text(std::span<const std::int32_t> ids);
    void append(const Dataset& other);
    /// Text is cut into rows of this length, and no record's row exceeds it. It comes after the last record.
    void set_row_tokens(Index tokens, Overflow overflow = Overflow::Truncate);

    [[nodiscard]] Index row_tokens() const { return row_tokens_; }
    [[nodiscard]] Overflow overflow() const { return overflow_; }

    [[nodiscard]] Index size() const;
    [[nodiscard]] Row operator[](Index row) const;
    /// The tokens of its record that follow the row, and are in none.
    [[nodiscard]] Index lost_after(Index row) const;
    /// Visits each record that is longer than a row, with how many of its tokens are in rows.
    void for_each_long(const std::function<void(const Row& record, Index kept)>& visit) const;
    /// Visits the length() of each record.
    void for_each_length(const std::function<void(Index)>& visit) const;
    /// For small data only: a Row takes more memory than a short record does.
    [[nodiscard]] std::vector<Row> rows() const;
    /// Visits each row in order, with only a little of a mapped file resident at a time.
    void for_each(const std::function<void(const Row&)>& visit) const;
    /// Gives back the pages of a mapped file that reading rows has made resident. The rows stay valid.
    void release_pages() const;

    /// Those that it was joined from, or else itself.
    [[nodiscard]] std::span<const Dataset> parts() const {
        return parts_.empty() ? std::span(this, 1) : std::span(parts_);
    }
    // The next two are of one part.
    [[nodiscard]] std::span<const std::int32_t> tokens() const { return file_ ? mapped_tokens_ : tokens_; }
    [[nodiscard]] std::span<const RecordPlace> places() const { return file_ ? mapped_places_ : places_; }
    /// Null for tokens.
    [[nodiscard]] const Examples* examples() const { return examples_.get(); }
    [[nodiscard]] bool is_mapped() const { return file_ != nullptr; }
    /// In memory, and not in a mapped file.
    [[nodiscard]] Index bytes() const;

private:
    /// Only these are listed, so that the others take no memory.
    struct LongRecord {
        Index record;
        Index first_row;
        Index rows;
        Index kept; ///< Tokens.
    };

    [[nodiscard]] Row record(Index number) const;
    [[nodiscard]] Index length_of(Index number) const;
    /// The last that begins at or before this row. Null if none does.
    [[nodiscard]] const LongRecord* long_record_before(Index row) const;

    /// Which part has a row, and which of its own that is.
    [[nodiscard]] std::pair<const Dataset&, Index> locate(Index row) const;

    std::vector<Dataset> parts_;
    std::vector<Index> part_ends_;
    mutable std::vector<bool> was_read_; ///< For each part, since its pages were released.
    std::vector<std::int32_t> tokens_;
    std::vector<RecordPlace> places_; ///< Text has none.
    std::shared_ptr<const MappedFile> file_;
    std::shared_ptr<const Examples> examples_;
    std::span<const std::int32_t> mapped_tokens_;
    std::span<const RecordPlace> mapped_places_;
    std::vector<LongRecord> long_records_;
    Overflow overflow_ = Overflow::Truncate;
    Index row_tokens_ = Index{1} << 31;
};

Index count_targets(const Dataset& data);

} // namespace vernier
