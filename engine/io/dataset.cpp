#include "engine/io/dataset.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/io/json.h"
#include "engine/io/text.h"

#include <algorithm>

namespace vernier {
namespace {

/// The text, its tokens and their labels are all in memory at once.
constexpr Index largest_file = 2048 * mebibyte;
constexpr std::string_view blanks = " \t\r\n";

bool holds_records(const fs::path& path, std::string_view text) {
    const std::string extension = lowercase(path.extension().string());
    if (extension == ".csv" || extension == ".tsv") {
        throw bad_input("{}: tables are not supported; give plain text, or JSONL of input_ids", path.string());
    }
    if (extension == ".json" && text[text.find_first_not_of(blanks)] == '[') {
        throw bad_input("{}: JSON arrays are not supported; give JSONL of input_ids, with one record a line",
                        path.string());
    }
    return extension == ".jsonl" || extension == ".ndjson" || extension == ".json" || text.starts_with("{\"");
}

std::vector<std::int32_t> read_ids(const JsonView& array, Index vocabulary_size, bool are_labels) {
    std::vector<std::int32_t> ids;
    for (const Index id : array.integers()) {
        if ((id < 0 || id >= vocabulary_size) && !(are_labels && id == no_label)) {
            throw array.error(fmt::format("id {} at position {} is outside the model's vocabulary of {}", id,
                                          ids.size(), vocabulary_size));
        }
        ids.push_back(static_cast<std::int32_t>(id));
    }
    return ids;
}

/// The length of a record without the padding that its attention mask marks.
Index unpadded_length(const JsonView& mask, Index tokens) {
    if (!mask) {
        return tokens;
    }
    const std::vector<Index> values = mask.integers();
    const auto padding = std::ranges::find_if(values, [](Index value) { return value != 1; });
    if (std::ssize(values) != tokens || std::any_of(padding, values.end(), [](Index value) { return value != 0; })) {
        throw mask.error("expected a 1 for each token and then a 0 for each pad; pad on the right, or not at all");
    }
    return padding - values.begin();
}

/// Returns whether the record had to be truncated.
bool add_record(Dataset& data, const JsonView& record, const DataRequest& request) {
    if (!record.is_object() || !record["input_ids"]) {
        throw record.unexpected(R"(a record like {"input_ids": [...]})");
    }
    const std::vector<std::int32_t> ids = read_ids(record["input_ids"], request.vocabulary_size, false);
    const std::vector<std::int32_t> labels =
        record["labels"] ? read_ids(record["labels"], request.vocabulary_size, true) : ids;
    if (labels.size() != ids.size()) {
        throw record["labels"].error(fmt::format("there are {} labels for {} input_ids", labels.size(), ids.size()));
    }
    const Index length = unpadded_length(record["attention_mask"], std::ssize(ids));
    data.add(Row{ids, labels}.first(std::min(length, request.record_row_tokens)));
    return length > request.record_row_tokens;
}

Dataset read_records(const fs::path& path, std::string_view text, const DataRequest& request, Monitor& monitor) {
    Dataset data;
    Index truncated = 0;
    Index number = 0;
    for (const std::string_view line : split_lines(text)) {
        ++number;
        monitor.throw_if_stopped();
        if (line.find_first_not_of(blanks) != std::string_view::npos) {
            const JsonDocument record(line, fmt::format("{}: line {}", path.string(), number));
            truncated += add_record(data, record.root(), request) ? 1 : 0;
        }
    }
    if (truncated > 0) {
        monitor.warn(fmt::format("{}: {} of {} rows are longer than {} tokens, and were truncated; see --seq",
                                 path.string(), truncated, data.size(), request.record_row_tokens));
    }
    return data;
}

Dataset cut_text(const fs::path& path, std::string_view text, const DataRequest& request) {
    const std::vector<std::int32_t> ids = request.tokenize(text);
    const auto stray = std::ranges::find_if(ids, [&](std::int32_t id) { return id >= request.vocabulary_size; });
    if (stray != ids.end()) {
        throw bad_input(
            "{}: token {} has id {}, which is outside the model's vocabulary of {}; is this the model's own tokenizer?",
            path.string(), stray - ids.begin() + 1, *stray, request.vocabulary_size);
    }
    Dataset data;
    data.reserve(std::ssize(ids));
    // A last row of one token would have nothing to predict.
    for (Index first = 0; first + 1 < std::ssize(ids); first += request.text_row_tokens) {
        const std::span rest = std::span(ids).subspan(first);
        data.add(Row{rest, rest}.first(request.text_row_tokens));
    }
    return data;
}

} // namespace

Index Row::targets() const {
    return labels.empty()
               ? 0
               : std::ranges::count_if(labels.subspan(1), [](std::int32_t label) { return label != no_label; });
}

Row Row::first(Index tokens) const {
    const Index length = std::min(tokens, std::ssize(ids));
    return {ids.first(length), labels.first(length)};
}

Index count_targets(std::span<const Row> rows) {
    Index targets = 0;
    for (const Row& row : rows) {
        targets += row.targets();
    }
    return targets;
}

void Dataset::reserve(Index tokens) {
    ids_.reserve(tokens);
    labels_.reserve(tokens);
}

void Dataset::add(Row row) {
    ids_.insert(ids_.end(), row.ids.begin(), row.ids.end());
    labels_.insert(labels_.end(), row.labels.begin(), row.labels.end());
    ends_.push_back(std::ssize(ids_));
    longest_row_ = std::max(longest_row_, std::ssize(row.ids));
}

Row Dataset::operator[](Index row) const {
    const Index begin = row == 0 ? 0 : ends_[row - 1];
    return {std::span(ids_).subspan(begin, ends_[row] - begin), std::span(labels_).subspan(begin, ends_[row] - begin),
            row};
}

std::vector<Row> Dataset::rows() const {
    std::vector<Row> all(size());
    for (Index row = 0; row < size(); ++row) {
        all[row] = (*this)[row];
    }
    return all;
}

Index Dataset::bytes() const {
    return static_cast<Index>((ids_.size() + labels_.size()) * sizeof(std::int32_t) + ends_.size() * sizeof(Index));
}

Dataset read_dataset(const fs::path& path, const DataRequest& request, Monitor& monitor) {
    const std::string text = read_text(path, largest_file);
    if (text.find_first_not_of(blanks) == std::string::npos) {
        throw bad_input("{}: the file is empty", path.string());
    }
    Dataset data =
        holds_records(path, text) ? read_records(path, text, request, monitor) : cut_text(path, text, request);
    const Index idle = std::ranges::count(data.rows(), 0, &Row::targets);
    if (idle == data.size()) {
        throw bad_input("{}: there are no targets: a row needs two tokens, and a label other than {} after its first",
                        path.string(), no_label);
    }
    if (idle > 0) {
        monitor.warn(fmt::format("{}: {} of {} rows have no targets", path.string(), idle, data.size()));
    }
    return data;
}

} // namespace vernier
