#pragma once

#include "engine/core/monitor.h"
#include "engine/io/files.h"

#include <functional>
#include <optional>
#include <vector>

namespace vernier {

/// The label of a token that carries no loss.
inline constexpr std::int32_t no_label = -100;

/// Token ids with their labels, as Hugging Face has them: equally long, and not yet shifted.
struct Row {
    std::span<const std::int32_t> ids;
    std::span<const std::int32_t> labels;
    Index index = 0; ///< In its data set.

    /// The labels that carry loss. Nothing predicts the first.
    [[nodiscard]] Index targets() const;
    [[nodiscard]] Row first(Index tokens) const;
};

Index count_targets(std::span<const Row> rows);

/// Unpadded rows, in file order.
class Dataset {
public:
    void reserve(Index tokens);
    void add(Row row);

    [[nodiscard]] Index size() const { return std::ssize(ends_); }
    [[nodiscard]] Row operator[](Index row) const;
    [[nodiscard]] std::vector<Row> rows() const;
    [[nodiscard]] Index longest_row() const { return longest_row_; }
    [[nodiscard]] Index bytes() const;

private:
    std::vector<std::int32_t> ids_;
    std::vector<std::int32_t> labels_;
    std::vector<Index> ends_;
    Index longest_row_ = 0;
};

/// What reading data needs to know of the model and the run.
struct DataRequest {
    Index vocabulary_size;
    Index text_row_tokens;   ///< Plain text is cut into rows of this length.
    Index record_row_tokens; ///< A longer record is truncated, with a warning.
    /// Called only if the file is plain text.
    std::function<std::vector<std::int32_t>(std::string_view)> tokenize;
};

/// Reads plain text, or JSONL of `input_ids`. Throws an Error that names the line of a bad record, and one if
/// nothing in the file carries loss.
Dataset read_dataset(const fs::path& path, const DataRequest& request, Monitor& monitor);

} // namespace vernier
