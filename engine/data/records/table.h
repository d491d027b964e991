#pragma once

// CSV and TSV. libcsv gives no line numbers, and either refuses the quote in `5" disk` or lets a stray one swallow
// the rows that follow, so this has its own parser.

#include "engine/data/records/columns.h"
#include "engine/data/records/record.h"
#include "engine/data/records/text_reader.h"

namespace vernier {

inline constexpr std::string_view usual_delimiters = ",;\t|";

struct Dialect {
    char delimiter = ',';
    bool has_quotes = true;
    bool pads_cells = false; ///< A space follows each delimiter, and is no part of the cell.
    bool has_columns = true; ///< If not, a row is one cell, and the delimiter is text.
};

struct TableHeader {
    Dialect dialect;
    Index line = 1;
    bool has_title = false;         ///< Lines above it have text.
    std::vector<std::string> names; ///< Without the unnamed columns at the end.
    bool is_sheet = false; ///< A workbook's rows end at their last value, and no delimiter can have shifted one.
};

/// Whether the first line of this text has several cells, which make a record's shape.
bool is_header(std::string_view text);

/// The first line whose cells make a record's shape under one of `delimiters`, or else the likeliest header. Any names
/// that are `needed` take the place of a shape.
TableHeader find_header(const DataSource& source, const std::string& encoding, std::string delimiters, bool has_quotes,
                        const Columns& given, std::span<const std::string> needed = {});

/// The rows below the header, other than blank ones. `text` must outlive the reader.
RecordReader table_records(TextReader& text, TableHeader header);

} // namespace vernier
