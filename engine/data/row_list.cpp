#include "engine/data/row_list.h"

#include "engine/core/units.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace vernier {

std::vector<RecordNumber> all_records(const Dataset& data) {
    // Packing lists up to two numbers for each.
    constexpr Index most = std::numeric_limits<RecordNumber>::max() / 2;
    if (data.size() > most) {
        throw unmet("the data has {} rows, and a run takes at most {}", format_count(data.size()), format_count(most));
    }
    std::vector<RecordNumber> records(data.size());
    std::iota(records.begin(), records.end(), 0);
    return records;
}

void pack_lengths(LengthCounts lengths, Index row_tokens,
                  const std::function<void(Index length, bool starts_row)>& place) {
    for (Index room = -1; !lengths.empty();) {
        auto longest = lengths.lower_bound(room);
        const bool starts_row = longest == lengths.end();
        if (starts_row) {
            room = row_tokens;
            longest = lengths.begin();
        }
        place(longest->first, starts_row);
        room -= longest->first;
        if (--longest->second == 0) {
            lengths.erase(longest);
        }
    }
}

RowList::RowList(const Dataset& data, std::vector<RecordNumber> records) : data_(&data), rows_(std::move(records)) {}

/// Empties the list as well, for the packs that replace its rows.
void RowList::for_each_length(const std::function<void(RecordNumber, Index)>& visit) {
    const std::vector<RecordNumber> records = std::exchange(rows_, {});
    auto next = records.begin();
    data_->for_each([&](const Row& row) {
        while (next != records.end() && *next == row.index) {
            visit(*next++, std::ssize(row.ids));
        }
    });
}

void RowList::add_to_pack(RecordNumber record, bool starts_row) {
    if (starts_row) {
        rows_.push_back(static_cast<RecordNumber>(packs_.size()));
        packs_.push_back(0);
    }
    ++packs_[rows_.back()];
    packs_.push_back(record);
}

void RowList::pack_in_order(Index row_tokens) {
    Index room = -1;
    for_each_length([&](RecordNumber record, Index length) {
        add_to_pack(record, length > room);
        room = (length > room ? row_tokens : room) - length;
    });
}

void RowList::pack_tightly(Index row_tokens, RandomKey key) {
    std::map<Index, std::vector<RecordNumber>> by_length;
    for_each_length([&](RecordNumber record, Index length) { by_length[length].push_back(record); });
    LengthCounts lengths;
    for (auto& [length, records] : by_length) {
        key.child(length).shuffle(std::span(records));
        lengths[length] = std::ssize(records);
    }
    pack_lengths(lengths, row_tokens, [&](Index length, bool starts_row) {
        add_to_pack(by_length[length].back(), starts_row);
        by_length[length].pop_back();
    });
}

void RowList::shuffle(RandomKey key) {
    std::ranges::sort(rows_);
    key.shuffle(std::span(rows_));
}

void RowList::reserve(Index rows, Index row_tokens) {
    rows = std::min(rows, size());
    for (Copies* copies : {&taken_, &peeked_}) {
        copies->ids.reserve(rows * row_tokens);
        copies->labels.reserve(rows * row_tokens);
        copies->positions.reserve(is_packed() ? rows * row_tokens : 0);
        copies->rows.reserve(rows);
    }
}

std::span<const RecordNumber> RowList::records_of(Index row) const {
    return is_packed() ? std::span(packs_).subspan(rows_[row] + 1, packs_[rows_[row]]) : std::span(&rows_[row], 1);
}

Row RowList::copy_record(RecordNumber number, Copies& to) const {
    const Row record = (*data_)[number];
    const Index start = std::ssize(to.ids);
    to.ids.insert(to.ids.end(), record.ids.begin(), record.ids.end());
    to.labels.insert(to.labels.end(), record.labels.begin(), record.labels.end());
    if (is_packed() && !record.ids.empty()) {
        to.labels[start] = no_label; // Or the record before would learn to predict it.
        to.positions.resize(to.ids.size());
        std::iota(to.positions.begin() + start, to.positions.end(), 0);
    }
    // The system maps far more around a record than the record.
    data_->release_pages();
    return record;
}

std::span<const Row> RowList::copy(Index first, Index count, Copies& to) const {
    count = std::min(count, size() - first);
    to.ids.clear();
    to.labels.clear();
    to.positions.clear();
    to.rows.clear();
    for (Index row = first; row < first + count; ++row) {
        const std::size_t start = to.ids.size();
        Row& copied = to.rows.emplace_back(Row{.index = records_of(row).front(), .examples = data_->examples()});
        for (const RecordNumber record : records_of(row)) {
            copied.answers = copy_record(record, to).answers;
        }
        copied.ids = std::span(to.ids).subspan(start);
    }
    std::size_t start = 0;
    for (Row& row : to.rows) { // The copies may have moved as they grew.
        const auto part = [&, size = row.ids.size()](std::span<const std::int32_t> all) {
            return all.empty() ? all : all.subspan(start, size);
        };
        row.ids = part(to.ids);
        row.labels = part(to.labels);
        row.positions = part(to.positions);
        start += row.ids.size();
    }
    return to.rows;
}

} // namespace vernier
