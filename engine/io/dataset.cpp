#include "engine/io/dataset.h"

#include "engine/io/data/mapped_file.h"
#include "engine/io/examples.h"

#include <algorithm>

namespace vernier {

Index Row::targets() const {
    if (examples != nullptr) {
        return examples->targets(index);
    }
    return labels.empty()
               ? 0
               : std::ranges::count_if(labels.subspan(1), [](std::int32_t label) { return label != no_label; });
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

Index count_targets(const Dataset& data) {
    Index targets = 0;
    data.for_each([&](const Row& row) { targets += row.targets(); });
    return targets;
}

Dataset::Dataset(std::shared_ptr<const MappedFile> file, std::span<const std::int32_t> tokens,
                 std::span<const RecordPlace> places)
    : file_(std::move(file)), mapped_tokens_(tokens), mapped_places_(places) {}

void Dataset::add(Row record) {
    const auto length = static_cast<std::int32_t>(record.ids.size());
    const bool has_own_labels = !std::ranges::equal(record.ids, record.labels);
    places_.push_back({std::ssize(tokens_), length, has_own_labels ? length : 0});
    add_text(record.ids);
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

Index Dataset::size() const {
    if (examples_) {
        return examples_->size();
    }
    // A last row of one token would have nothing to predict.
    return places().empty() ? ceil_div(std::max<Index>(std::ssize(tokens()) - 1, 0), row_tokens_)
                            : std::ssize(places());
}

Row Dataset::operator[](Index row) const {
    return whole(row).first(row_tokens_);
}

Row Dataset::whole(Index row) const {
    if (examples_) {
        return {.index = row, .examples = examples_.get()};
    }
    if (places().empty()) {
        const std::span rest = tokens().subspan(row * row_tokens_);
        return Row{rest, rest, row}.first(row_tokens_);
    }
    const auto [first, length, labels_offset] = places()[row];
    return {tokens().subspan(first, length), tokens().subspan(first + labels_offset, length), row};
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
        visit((*this)[row]);
        resident += std::ssize(whole(row).ids) + 1;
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
}

Index Dataset::bytes() const {
    return static_cast<Index>(std::span(tokens_).size_bytes() + std::span(places_).size_bytes());
}

} // namespace vernier
