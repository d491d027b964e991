#include "engine/data/dataset.h"

#include "engine/data/examples.h"
#include "engine/formats/mapped_file.h"

#include <algorithm>

namespace vernier {
namespace {

/// Where the last run of targets ends that lies whole within the first `tokens`. 0 if none does. A record that is all
/// targets is no reply, and may end anywhere.
Index end_of_last_reply(std::span<const std::int32_t> labels, Index tokens) {
    if (std::ranges::count(labels.subspan(1), no_label) == 0) {
        return tokens;
    }
    Index end = tokens;
    while (end > 1 && (labels[end] != no_label || labels[end - 1] == no_label)) {
        --end;
    }
    return end > 1 ? end : 0;
}

} // namespace

Index Row::targets() const {
    if (examples != nullptr) {
        return examples->targets(index);
    }
    return labels.empty()
               ? 0
               : std::ranges::count_if(labels.subspan(1), [](std::int32_t label) { return label != no_label; });
}

Index Row::length() const {
    return answers ? std::max<Index>(answers->rejected, std::ssize(ids) - answers->rejected + answers->chosen)
                   : std::ssize(ids);
}

Row Row::first(Index tokens) const {
    const auto start = [tokens](auto values) { return values.first(std::min(tokens, std::ssize(values))); };
    return {start(ids), start(labels), index, start(positions), examples};
}

Index count_targets(std::span<const Row> rows) {
    Index targets = 0;
    for (const Row& row : rows) {
        targets += row.targets();
    }
    return targets;
}

Index count_processed(std::span<const Row> rows) {
    Index count = 0;
    for (const Row& row : rows) {
        count += row.examples != nullptr ? row.targets() : std::ssize(row.ids);
    }
    return count;
}

Index count_targets(const Dataset& data) {
    Index targets = 0;
    data.for_each([&](const Row& row) { targets += row.targets(); });
    return targets;
}

Dataset::Dataset(std::shared_ptr<const MappedFile> file, std::span<const std::int32_t> tokens,
                 std::span<const RecordPlace> places)
    : file_(std::move(file)), mapped_tokens_(tokens), mapped_places_(places) {}

Dataset Dataset::joined(std::vector<Dataset> parts) {
    if (parts.size() <= 1) {
        return parts.empty() ? Dataset() : std::move(parts.front());
    }
    Dataset all;
    for (const Dataset& part : parts) {
        all.part_ends_.push_back(all.size() + part.size());
        if (&part == parts.data() || !part.long_records_.empty()) { // They are for telling what long records lose.
            all.row_tokens_ = part.row_tokens_;
            all.overflow_ = part.overflow_;
        }
    }
    all.was_read_.resize(parts.size());
    all.parts_ = std::move(parts);
    return all;
}

std::pair<const Dataset&, Index> Dataset::locate(Index row) const {
    const Index part = std::ranges::upper_bound(part_ends_, row) - part_ends_.begin();
    was_read_[part] = true;
    return {parts_[part], row - (part > 0 ? part_ends_[part - 1] : 0)};
}

void Dataset::add(Row record) {
    const auto length = static_cast<std::int32_t>(record.ids.size());
    const bool has_own_labels = record.answers || !std::ranges::equal(record.ids, record.labels);
    places_.push_back({std::ssize(tokens_), length, has_own_labels ? length + (record.answers ? 2 : 0) : 0});
    add_text(record.ids);
    if (record.answers) {
        add_text(std::array{record.answers->chosen, record.answers->rejected});
    }
    if (has_own_labels) {
        add_text(record.labels);
    }
}

void Dataset::add_text(std::span<const std::int32_t> ids) {
    ensure(!file_, "a mapped data set is complete");
    tokens_.insert(tokens_.end(), ids.begin(), ids.end());
}

void Dataset::append(const Dataset& other) {
    for (RecordPlace place : other.places()) {
        place.first += std::ssize(tokens_);
        places_.push_back(place);
    }
    add_text(other.tokens());
}

void Dataset::set_row_tokens(Index tokens, Overflow overflow) {
    row_tokens_ = tokens;
    overflow_ = overflow;
    long_records_.clear();
    Index row = 0;
    for (Index number = 0; number < std::ssize(places()); ++number) {
        const Index length = length_of(number);
        if (length <= tokens) {
            ++row;
            continue;
        }
        Index kept = overflow == Overflow::Continue ? length : tokens;
        if (places()[number].has_answers()) {
            kept = 0;
        } else if (overflow == Overflow::WholeReplies) {
            kept = end_of_last_reply(record(number).labels, tokens);
            release_pages();
        }
        long_records_.push_back({number, row, ceil_div(kept, tokens), kept});
        row += long_records_.back().rows;
    }
    release_pages();
}

Index Dataset::size() const {
    if (!part_ends_.empty()) {
        return part_ends_.back();
    }
    if (examples_) {
        return examples_->size();
    }
    if (places().empty()) { // A last row of one token would have nothing to predict.
        return ceil_div(std::max<Index>(std::ssize(tokens()) - 1, 0), row_tokens_);
    }
    const LongRecord last = long_records_.empty() ? LongRecord{.rows = 1} : long_records_.back();
    return last.first_row + last.rows + std::ssize(places()) - last.record - 1;
}

Row Dataset::record(Index number) const {
    const auto [first, length, labels_offset] = places()[number];
    Row row{tokens().subspan(first, length), tokens().subspan(first + labels_offset, length), number};
    if (places()[number].has_answers()) {
        row.answers = {tokens()[first + length], tokens()[first + length + 1]};
    }
    return row;
}

/// A plain record's is known without its tokens, which then stay on the disk.
Index Dataset::length_of(Index number) const {
    if (!places()[number].has_answers()) {
        return places()[number].length;
    }
    const Index length = record(number).length();
    if (constexpr Index records_between_releases = 256; number % records_between_releases == 0) {
        release_pages();
    }
    return length;
}

void Dataset::for_each_length(const std::function<void(Index)>& visit) const {
    for (Index number = 0; number < std::ssize(places()); ++number) {
        visit(length_of(number));
    }
}

const Dataset::LongRecord* Dataset::long_record_before(Index row) const {
    const auto next = std::ranges::upper_bound(long_records_, row, {}, &LongRecord::first_row);
    return next == long_records_.begin() ? nullptr : &*std::prev(next);
}

Row Dataset::operator[](Index row) const {
    if (!parts_.empty()) {
        const auto [part, own] = locate(row);
        Row found = part[own];
        found.index = row;
        return found;
    }
    if (examples_) {
        return {.index = row, .examples = examples_.get()};
    }
    if (places().empty()) {
        const std::span rest = tokens().subspan(row * row_tokens_);
        return Row{rest, rest, row}.first(row_tokens_);
    }
    const LongRecord* cut = long_record_before(row);
    const Index part = cut == nullptr ? 0 : row - cut->first_row;
    if (cut == nullptr || part >= cut->rows) {
        Row whole = record(cut == nullptr ? row : cut->record + 1 + part - cut->rows);
        whole.index = row;
        return whole;
    }
    // A stop token that is left alone takes the token before it along, from which it is predicted.
    const Index start = std::min(part * row_tokens_, std::max<Index>(cut->kept - 2, 0));
    const Row kept = record(cut->record).first(cut->kept);
    return Row{kept.ids.subspan(start), kept.labels.subspan(start), row}.first(row_tokens_);
}

Index Dataset::lost_after(Index row) const {
    if (!parts_.empty()) {
        const auto [part, own] = locate(row);
        return part.lost_after(own);
    }
    const LongRecord* cut = long_record_before(row);
    return cut != nullptr && row + 1 == cut->first_row + cut->rows ? places()[cut->record].length - cut->kept : 0;
}

void Dataset::for_each_long(const std::function<void(const Row&, Index)>& visit) const {
    for (const LongRecord& cut : long_records_) {
        visit(record(cut.record), cut.kept);
        release_pages();
    }
}

std::vector<Row> Dataset::rows() const {
    std::vector<Row> all(size());
    for (Index row = 0; row < size(); ++row) {
        all[row] = (*this)[row];
    }
    return all;
}

void Dataset::for_each(const std::function<void(const Row&)>& visit) const {
    constexpr Index most_resident_tokens = 1 << 17;
    Index resident = 0;
    for (Index row = 0; row < size(); ++row) {
        const Row each = (*this)[row];
        visit(each);
        resident += std::ssize(each.ids) + lost_after(row) + 1;
        if (resident > most_resident_tokens) {
            release_pages();
            resident = 0;
        }
    }
    release_pages();
}

void Dataset::release_pages() const {
    if (file_) {
        file_->release_pages();
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (was_read_[i]) {
            parts_[i].release_pages();
            was_read_[i] = false;
        }
    }
}

Index Dataset::bytes() const {
    return static_cast<Index>(std::span(tokens_).size_bytes() + std::span(places_).size_bytes() +
                              std::span(long_records_).size_bytes());
}

} // namespace vernier
