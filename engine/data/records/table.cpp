#include "engine/data/records/table.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"

#include <algorithm>

namespace vernier {
namespace {

constexpr std::string_view line_ends = "\r\n";

/// Splits lines into cells, by RFC 4180. A quote is special only at the start of a cell.
class RowParser {
public:
    explicit RowParser(Dialect dialect) : dialect_(dialect) {}

    /// Returns false if the line ends inside quotes, so that the row needs the next one too.
    bool add_line(std::string_view line) {
        rest_ = line;
        do {
            if (!is_in_quotes_) {
                start_cell();
            }
            if (!is_in_quotes_) {
                cells.back() = take_to_delimiter();
            } else if (!take_quoted()) {
                return false;
            }
        } while (skip(dialect_.delimiter));
        return true;
    }

    [[nodiscard]] bool is_too_wide() const { return std::ssize(cells) > limits::record_columns; }

    std::vector<std::string> cells;
    bool has_stray_quote = false;

private:
    bool skip(char c) {
        const bool is_there = rest_.starts_with(c);
        rest_.remove_prefix(is_there ? 1 : 0);
        return is_there;
    }

    void start_cell() {
        if (dialect_.pads_cells && !cells.empty()) {
            skip(' ');
        }
        if (!is_too_wide()) { // Beyond that, the cells share one, so that a line of delimiters takes no memory.
            cells.emplace_back();
        }
        is_in_quotes_ = dialect_.has_quotes && skip('"');
    }

    std::string_view take_to_delimiter() {
        const auto ends_cell = [&](char c) {
            return (c == dialect_.delimiter && dialect_.has_columns) || c == '\r' || c == '\n';
        };
        const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, ends_cell));
        rest_.remove_prefix(text.size());
        return text;
    }

    bool take_quoted() {
        while (is_in_quotes_) {
            const std::size_t quote = rest_.find('"');
            cells.back() += rest_.substr(0, quote);
            if (quote == std::string_view::npos) {
                return false;
            }
            rest_.remove_prefix(quote + 1);
            is_in_quotes_ = skip('"');
            cells.back() += is_in_quotes_ ? "\"" : "";
        }
        has_stray_quote = !is_blank(take_to_delimiter()) || has_stray_quote;
        return true;
    }

    Dialect dialect_;
    std::string_view rest_;
    bool is_in_quotes_ = false;
};

Index count_filled(std::span<const std::string> cells) {
    return std::ssize(cells) - std::ranges::count_if(cells, is_blank);
}

std::optional<RawRecord> read_row(TextReader& text, Dialect dialect) {
    RawRecord row{.line = text.line()};
    RowParser parser(dialect);
    Index last_line = 0;
    for (bool is_whole = false; !is_whole;) {
        last_line = text.line();
        const std::string line = text.read_line();
        if (line.empty() && row.text.empty()) {
            return std::nullopt;
        }
        if (line.empty()) {
            throw bad_input("{}: line {}: a quote in the row that starts here is never closed; if quotes are plain "
                            "text in this file, give --no-quotes",
                            text.path().string(), row.line);
        }
        row.text += line;
        text.limit_record(row.text.size(), row.line);
        is_whole = parser.add_line(line);
    }
    if (parser.has_stray_quote) {
        row.fault = fmt::format("text follows a cell's closing quote{}; double the quotes inside a quoted cell, or "
                                "give --no-quotes if they are plain text in this file",
                                last_line > row.line ? fmt::format(", in a row that runs to line {}", last_line) : "");
    }
    if (parser.is_too_wide()) {
        row.fault = fmt::format("the row has more than {} cells", limits::record_columns);
    }
    row.cells = std::move(parser.cells);
    return row;
}

std::string fault_of(const std::vector<std::string>& cells, const TableHeader& header) {
    const std::size_t width = header.names.size();
    if (cells.size() < width || count_filled(std::span(cells).subspan(width)) > 0) {
        return fmt::format("the row has {} cell{}, but the header on line {} has {}; quote a cell that holds a line "
                           "break or the delimiter, or name another with --delimiter",
                           cells.size(), cells.size() == 1 ? "" : "s", header.line, width);
    }
    const bool repeats = width > 1 && std::ranges::equal(std::span(cells).first(width), header.names);
    return repeats ? "the row repeats the header" : "";
}

/// One line, read as a header under one delimiter.
TableHeader as_header(std::string_view line, Index number, Dialect dialect) {
    const auto cells_of = [&] {
        RowParser parser(dialect);
        parser.add_line(line);
        return parser.cells;
    };
    const std::vector<std::string> cells = cells_of();
    const auto is_padded = [](const std::string& cell) { return cell.starts_with(' '); };
    dialect.pads_cells = cells.size() > 1 && std::all_of(cells.begin() + 1, cells.end(), is_padded);
    return {.dialect = dialect, .line = number, .names = cells_of()};
}

/// Under the delimiter that makes a shape, or else the most cells.
TableHeader best_reading(std::string_view line, Index number, std::string_view delimiters, bool has_quotes,
                         const Columns& given) {
    std::vector<TableHeader> readings;
    for (const char delimiter : delimiters) {
        readings.push_back(as_header(line, number, {delimiter, has_quotes}));
    }
    return *std::ranges::max_element(readings, {}, [&](const TableHeader& header) {
        return std::pair(!find_mappings(header.names, given).empty(), header.names.size());
    });
}

/// Whether the last of these lines makes a shape. One cell that says "text" is data if a line as full is above it.
bool ends_with_header(std::span<const TableHeader> lines, const Columns& given) {
    const std::vector<Mapping> mappings = find_mappings(lines.back().names, given);
    if (mappings.empty()) {
        return false;
    }
    const Index width = std::max<Index>(2, count_filled(lines.back().names));
    const auto is_as_full = [&](const TableHeader& line) { return count_filled(line.names) >= width; };
    return !given.empty() || mappings.front().shape->required.size() > 1 ||
           std::ranges::none_of(lines.first(lines.size() - 1), is_as_full);
}

/// For a table whose columns mean nothing yet. A title is one cell, in a wider row or above a blank one.
TableHeader likeliest_header(std::span<const TableHeader> lines) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const Index filled = count_filled(lines[i].names);
        const bool is_apart = lines[i].names.size() > 1 || (i + 1 < lines.size() && lines[i + 1].names.size() == 1 &&
                                                            count_filled(lines[i + 1].names) == 0);
        if (filled > 1 || (filled == 1 && !is_apart)) {
            return lines[i];
        }
    }
    return lines.empty() ? TableHeader{} : lines.front();
}

/// The delimiter that a line like `sep=;` tells Excel of.
std::optional<char> declared_delimiter(std::string_view line) {
    const std::string text = lowercase(trimmed(trimmed(line, line_ends), "\""));
    return text.size() == 5 && text.starts_with("sep=") ? std::optional(text.back()) : std::nullopt;
}

void skip_to_line(TextReader& text, Index line) {
    while (text.line() < line && !text.read_line().empty()) {
    }
}

} // namespace

bool is_header(std::string_view text) {
    const std::vector<std::string> names = best_reading(text, 1, usual_delimiters, true, {}).names;
    return names.size() > 1 && !find_mappings(names, {}).empty();
}

TableHeader find_header(const DataSource& source, const std::string& encoding, std::string delimiters, bool has_quotes,
                        const Columns& given, std::span<const std::string> needed) {
    constexpr Index most_title_lines = 30;
    TextReader text(source, encoding);
    std::vector<TableHeader> lines;
    bool has_title = false;
    bool is_found = false;
    while (!is_found && text.line() <= most_title_lines && !text.peek().empty()) {
        const Index number = text.line();
        const std::string line = text.read_line();
        if (const std::optional<char> declared = declared_delimiter(line); declared && number == 1) {
            delimiters = delimiters.size() > 1 ? std::string{*declared} : delimiters;
            continue;
        }
        lines.push_back(best_reading(line, number, delimiters, has_quotes, given));
        lines.back().has_title = has_title;
        has_title = has_title || count_filled(lines.back().names) > 0;
        const auto is_there = [&](const std::string& name) {
            return find_column(lines.back().names, name).has_value();
        };
        is_found = needed.empty() ? ends_with_header(lines, given) : std::ranges::all_of(needed, is_there);
    }
    TableHeader header = is_found ? lines.back() : likeliest_header(lines);
    // Nothing shows which delimiter the program had in mind that saved one column, and so which it would have quoted.
    header.dialect.has_columns = header.names.size() != 1 || delimiters.size() == 1;

    // A quoted name may run over several lines.
    TextReader again(source, encoding);
    skip_to_line(again, header.line);
    header.names = read_row(again, header.dialect).value_or(RawRecord{}).cells;
    if (std::ssize(header.names) > limits::record_columns) {
        throw bad_input("{}: line {}: the header has more than {} columns", source.path().string(), header.line,
                        limits::record_columns);
    }
    while (!header.names.empty() && is_blank(header.names.back())) {
        header.names.pop_back();
    }
    return header;
}

RecordReader table_records(TextReader& text, TableHeader header) {
    skip_to_line(text, header.line);
    read_row(text, header.dialect);
    const Index line = header.line;
    return [&text, header = std::move(header), rows = line]() mutable {
        std::optional<RawRecord> row;
        do {
            row = read_row(text, header.dialect);
            if (row && header.is_sheet) {
                row->cells.resize(header.names.size());
                row->line = ++rows;
            }
        } while (row && row->fault.empty() && count_filled(row->cells) == 0);
        if (row && row->fault.empty()) {
            row->fault = fault_of(row->cells, header);
        }
        return row;
    };
}

} // namespace vernier
