#pragma once

#include "engine/data/dataset.h"
#include "engine/data/records/table.h"
#include "engine/data/records/turn_template.h"

namespace vernier {

/// What the user has said about a file. An empty member is found from the file.
struct DataFormat {
    std::string name; ///< text, jsonl, json, csv or tsv.
    std::string encoding;
    std::optional<char> delimiter;
    bool has_quotes = true;
    Columns columns;
    TurnTemplate user, assistant; ///< Both or neither.
    std::string subset;           ///< A sheet, or a data set's config.
    std::string split;

    [[nodiscard]] bool makes_turns() const { return !user.text().empty(); }
};

/// How a file holds its data, as its first records show.
struct Layout {
    enum class Kind : std::uint8_t { Text, JsonLines, JsonItems, Table };

    Kind kind = Kind::Text;
    std::string encoding;
    TableHeader header;               ///< Of a table.
    std::vector<std::string> columns; ///< Those of the first records.
    Mapping mapping;                  ///< It has no shape for text, or if there is a `problem`.
    bool has_conversations = false;   ///< Then its records go through the chat template.
    std::string problem;              ///< Why its records make no shape.
    TurnTemplate user, assistant;
    DataSource::Container container = DataSource::Container::Plain;

    /// "text", "jsonl", "json", "csv", "tsv", "xlsx" or "parquet".
    [[nodiscard]] std::string_view format() const;
    /// Whether it is a workbook or Parquet, which have rows and no lines.
    [[nodiscard]] bool counts_rows() const {
        return container == DataSource::Container::Workbook || container == DataSource::Container::Parquet;
    }
    /// What its records are, by their columns.
    [[nodiscard]] RowForm form() const;
    [[nodiscard]] bool needs_tokenizer() const;
    /// Whether each run of targets in a record is a whole reply.
    [[nodiscard]] bool marks_replies() const;
    /// The part of the mapping whose columns are there.
    [[nodiscard]] Columns columns_found() const;
    [[nodiscard]] std::vector<std::string> unread_columns() const;
    /// Those that the turns are made of.
    [[nodiscard]] std::vector<std::string> turn_columns() const;
    /// All that decides how the file's bytes become records.
    [[nodiscard]] std::string fingerprint() const;
};

/// Warns where it had to choose. Throws an Error if the file is empty or no text, or if `format` cannot apply to it.
Layout find_layout(const DataSource& source, const DataFormat& format, Monitor& monitor);

/// `text` is at its start, and must outlive the reader.
RecordReader read_records(TextReader& text, const Layout& layout);

} // namespace vernier
