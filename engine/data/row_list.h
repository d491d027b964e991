#pragma once

#include "engine/core/random.h"
#include "engine/data/dataset.h"

#include <map>

namespace vernier {

/// A row of a data set. It is narrow because a run holds one for each.
using RecordNumber = std::uint32_t;

/// Throws an Error if there are too many to number.
std::vector<RecordNumber> all_records(const Dataset& data);

/// How many records have each length, from the longest.
using LengthCounts = std::map<Index, Index, std::greater<>>;

/// First fit by decreasing length: fills one row after another with the longest records that it has room for.
void pack_lengths(LengthCounts lengths, Index row_tokens,
                  const std::function<void(Index length, bool starts_row)>& place);

/// The rows that a model is fed, in an order: some records of a data set, each in a row of its own or packed.
/// Rows are copied out of the data set, so reading any number of them keeps none of a mapped file resident.
class RowList {
public:
    RowList() = default;
    /// The data must outlive it. `records` ascend, and may repeat.
    RowList(const Dataset& data, std::vector<RecordNumber> records);

    /// Joins neighbours, for as long as they fit in a row. No record is split.
    void pack_in_order(Index row_tokens);
    /// Uses pack_lengths(), which leaves little padding. The key chooses among records of one length.
    void pack_tightly(Index row_tokens, RandomKey key);
    /// The new order depends only on the key, and not on earlier shuffles.
    void shuffle(RandomKey key);

    [[nodiscard]] Index size() const { return std::ssize(rows_); }
    [[nodiscard]] bool empty() const { return rows_.empty(); }

    /// After this, neither take() nor peek() allocates for so many rows.
    void reserve(Index rows, Index row_tokens);
    /// Up to `count` rows, which are valid until the next take().
    [[nodiscard]] std::span<const Row> take(Index first, Index count) { return copy(first, count, taken_); }
    /// The same, but valid until the next peek(), and leaving the rows of take() as they are.
    [[nodiscard]] std::span<const Row> peek(Index first, Index count) { return copy(first, count, peeked_); }

private:
    struct Copies {
        std::vector<std::int32_t> ids;
        std::vector<std::int32_t> labels;
        std::vector<std::int32_t> positions;
        std::vector<Row> rows;
    };

    [[nodiscard]] bool is_packed() const { return !packs_.empty(); }
    [[nodiscard]] std::span<const RecordNumber> records_of(Index row) const;
    void for_each_length(const std::function<void(RecordNumber, Index)>& visit);
    void add_to_pack(RecordNumber record, bool starts_row);
    /// Returns the record, whose own tokens may no longer be resident.
    Row copy_record(RecordNumber number, Copies& to) const;
    std::span<const Row> copy(Index first, Index count, Copies& to) const;

    const Dataset* data_ = nullptr;
    std::vector<RecordNumber> rows_;  ///< Each row's record, or if packed where it starts in packs_.
    std::vector<RecordNumber> packs_; ///< For each packed row, the count of its records and then those.
    Copies taken_;
    Copies peeked_;
};

} // namespace vernier
