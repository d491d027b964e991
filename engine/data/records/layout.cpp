#include "engine/data/records/layout.h"

#include "engine/core/strings.h"
#include "engine/data/records/fields.h"
#include "engine/data/records/json_records.h"
#include "engine/formats/parquet.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

namespace vernier {
namespace {

using Kind = Layout::Kind;
constexpr Index sampled_records = 100;

void refuse_binary(const DataSource& source) {
    using namespace std::string_view_literals;
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> signatures{
        {{"\xD0\xCF\x11\xE0", "an .xls workbook, or one with a password; save it as .xlsx with none"},
         {zip_magic, "a compressed workbook or zip archive; unpack it"},
         {parquet_magic, "compressed Parquet; unpack it"},
         {"ARROW1\0"sv, "Arrow; save it as Parquet or JSONL"}}};
    constexpr std::size_t tar_mark = 257;
    const std::string start = source.open()().bytes;
    if (start.size() > tar_mark &&
        (start.compare(tar_mark, 6, "ustar\0"sv) == 0 || start.compare(tar_mark, 8, "ustar  \0"sv) == 0)) {
        throw bad_input("{}: the file is a tar archive; unpack it, and give its folder", source.path().string());
    }
    for (const auto& [signature, advice] : signatures) {
        if (start.starts_with(signature)) {
            throw bad_input("{}: the file is {}", source.path().string(), advice);
        }
    }
}

/// The first block of the text that is not blank.
std::string read_start(const DataSource& source, const std::string& encoding) {
    TextReader text(source, encoding);
    std::string start;
    while (is_blank(start)) {
        if (text.peek().empty()) {
            throw bad_input("{}: the file is empty", source.path().string());
        }
        start.clear();
        text.take(text.peek().size(), start);
    }
    return start;
}

std::string format_by_name(const fs::path& path, std::string_view start) {
    const std::string extension = data_extension(path);
    if (extension == ".json" || extension == ".jsonl" || extension == ".csv" || extension == ".tsv") {
        return extension.substr(1);
    }
    return extension == ".ndjson" || start.starts_with("{\"") ? "jsonl" : "text";
}

/// People give either kind of JSON either name, so the text decides.
Kind kind_of(std::string_view format, std::string_view start) {
    if (format == "json" || format == "jsonl") {
        const std::string first_line = trimmed(split_lines(trimmed(start)).front());
        return first_line.starts_with('[') || first_line == "{" ? Kind::JsonItems : Kind::JsonLines;
    }
    return format == "text" ? Kind::Text : Kind::Table;
}

void refuse_idle_options(const fs::path& path, const DataFormat& format, const Layout& layout) {
    const auto refuse = [&](std::string_view flags, std::string_view needs) {
        return bad_input("{}: {} applies only to {}, but the file is read as {}; see --data-format", path.string(),
                         flags, needs, layout.format());
    };
    if (layout.counts_rows() &&
        (!format.name.empty() || !format.encoding.empty() || format.delimiter || !format.has_quotes)) {
        throw bad_input(
            "{}: the file is {}, to which --data-format, --encoding, --delimiter and --no-quotes do not apply",
            path.string(), layout.format());
    }
    if (layout.kind == Kind::Text && format.makes_turns()) {
        throw refuse("--user", "records");
    }
    if (layout.kind != Kind::Table && (format.delimiter || !format.has_quotes)) {
        throw refuse("--delimiter or --no-quotes", "CSV and TSV");
    }
    if (layout.kind == Kind::Text && !format.columns.empty()) {
        throw refuse("--columns", "records");
    }
}

/// A pipe has no extension to say what it holds. It is read as text all the same, as a book that starts so must be.
void warn_of_records_in_text(const fs::path& path, std::string_view start, Monitor& monitor) {
    std::string opening(start.substr(0, 200));
    const bool is_table = is_header(opening);
    std::erase_if(opening, [](char c) { return is_blank({&c, 1}); });
    const bool is_json = opening.starts_with("[{\"") || opening.starts_with("{\"");
    if (is_json || is_table) {
        monitor.warn(fmt::format("{}: it is read as plain text, but starts like records; give --data-format {} to "
                                 "read those, or --data-format text",
                                 path.string(), is_json ? "json" : "csv"));
    }
}

std::string quoted_list(std::span<const std::string> names) {
    constexpr std::size_t most_shown = 20;
    std::vector<std::string> shown;
    for (const std::string& name : names.first(std::min(names.size(), most_shown))) {
        shown.push_back(fmt::format("'{}'", excerpt(name)));
    }
    return fmt::format("{}{}", fmt::join(shown, ", "), names.size() > most_shown ? " and more" : "");
}

std::optional<std::string> first_among(std::span<const std::string> names, std::initializer_list<const char*> wanted) {
    for (const char* name : wanted) {
        if (std::optional<std::string> found = find_column(names, name)) {
            return found;
        }
    }
    return std::nullopt;
}

/// Whether its records have replies, of which this column is no part.
bool has_replies(const Mapping& mapping, const std::string& column) {
    return std::ranges::count(mapping.shape->optional, Part::Label) > 0 &&
           std::ranges::count(mapping.columns, column, &Columns::value_type::second) == 0;
}

std::vector<std::string> read_columns(const Layout& layout) {
    std::vector<std::string> names = layout.turn_columns();
    std::ranges::transform(layout.mapping.columns, std::back_inserter(names), &Columns::value_type::second);
    return names;
}

/// Looks at the first records, for their columns and for the first shape that one of them has.
class Sample {
public:
    Sample(const DataSource& source, const Columns& given, Layout& layout, Monitor& monitor)
        : path_(source.path().string()), given_(&given), layout_(&layout), monitor_(&monitor) {
        add_columns(layout.header.names);
        TextReader text(source, layout.encoding);
        const RecordReader next = read_records(text, layout);
        for (std::optional<RawRecord> record; records_ < sampled_records && (record = next()); ++records_) {
            try {
                look_at(Fields(*record, layout.header.names));
            } catch (const Error& error) {
                first_fault_ = first_fault_.empty() ? error.what() : first_fault_;
            }
        }
        if (!verdicts_.empty() && !given.contains(Part::Label) && has_replies(layout.mapping, verdicts_)) {
            layout.mapping.columns[Part::Label] = verdicts_;
        }
    }

    /// Empty if there is none.
    [[nodiscard]] std::string problem() const {
        const std::vector<std::string>& columns = layout_->columns;
        const bool has_shape = !find_mappings(columns, *given_).empty();
        if (!first_fault_.empty() && (columns.empty() || (layout_->mapping.shape == nullptr && has_shape))) {
            return first_fault_;
        }
        if (records_ == 0) {
            return "the file has no records";
        }
        for (const auto& [part, column] : *given_) {
            if (!column.empty() && !find_column(columns, column)) {
                return fmt::format("--columns names '{}', but the columns are {}", excerpt(column),
                                   quoted_list(columns));
            }
        }
        for (const std::string& column : layout_->turn_columns()) {
            if (!find_column(columns, column)) {
                return fmt::format("--user or --assistant names {{{}}}, but the columns are {}", excerpt(column),
                                   quoted_list(columns));
            }
        }
        if (layout_->mapping.shape == nullptr) {
            return fmt::format("the columns are {}, but a record needs text, prompt and completion, instruction and "
                               "output, messages, conversations, chosen and rejected, or input_ids; say which is "
                               "which, like --columns "
                               "prompt=question,completion=answer, or make turns of them, like --user '{{question}}' "
                               "--assistant '{{answer}}'{}",
                               quoted_list(columns), advice());
        }
        for (const std::string& column : read_columns(*layout_)) {
            if (std::ranges::count(layout_->header.names, plain_name(column), plain_name) > 1) {
                return fmt::format("line {}: two columns are named '{}'; rename one", layout_->header.line,
                                   excerpt(column));
            }
        }
        return "";
    }

private:
    [[nodiscard]] std::string_view advice() const {
        if (layout_->kind == Kind::Table) {
            return ". The header is the first line that has the columns so named, and may need --delimiter";
        }
        return records_ == 1 ? ". If the records are inside this one object, save their array alone" : "";
    }

    void add_columns(std::span<const std::string> names) {
        for (const std::string& name : names) {
            if (!is_blank(name) && plain_columns_.insert(plain_name(name)).second) {
                layout_->columns.push_back(name);
            }
        }
    }

    void look_at(const Fields& record) {
        add_columns(record.names());
        if (layout_->mapping.shape == &turns_shape()) {
            return;
        }
        const std::vector<Mapping> mappings = find_mappings(record.names(), *given_);
        const std::optional<std::string> label = first_among(record.names(), {"label", "kto_tag"});
        if (label && record.truth(*label).has_value() && !mappings.empty() && has_replies(mappings.front(), *label)) {
            verdicts_ = *label;
        }
        if (layout_->mapping.shape == nullptr && !mappings.empty()) {
            choose_among(mappings);
        }
        layout_->has_conversations = layout_->has_conversations || (layout_->mapping.shape != nullptr &&
                                                                    holds_conversation(record, layout_->mapping));
    }

    void choose_among(const std::vector<Mapping>& mappings) {
        layout_->mapping = mappings.front();
        // The prompt of a preference may look like a record by itself.
        const bool is_preference = layout_->mapping.shape->kind == RecordShape::Kind::Preference;
        if (mappings.size() > 1 && !is_preference) {
            const Part other = mappings[1].shape->required.front();
            monitor_->warn(fmt::format("{}: the columns make more than one kind of record, and {} is read; for "
                                       "another, give a flag like --columns {}={}",
                                       path_, to_string(layout_->columns_found()), name_of(other),
                                       mappings[1].columns.at(other)));
        }
    }

    static bool holds_conversation(const Fields& record, const Mapping& mapping) {
        using enum RecordShape::Kind;
        if (mapping.shape->kind == Completion || mapping.shape->kind == Preference) {
            // Plain text goes through no template, which is the only place for a system message or tools.
            return std::ranges::any_of(mapping.columns, [&](const auto& pair) {
                const auto& [part, column] = pair;
                return part == Part::Prompt || part == Part::Completion || part == Part::Chosen ||
                               part == Part::Rejected
                           ? record.holds_messages(column)
                           : part != Part::Label && !record.lacks(column);
            });
        }
        return mapping.shape->kind != Ids && mapping.shape->kind != Text;
    }

    std::string path_;
    const Columns* given_;
    Layout* layout_;
    Monitor* monitor_;
    Index records_ = 0;
    std::string first_fault_;
    std::string verdicts_; ///< The column that says true or false of a reply, if one does.
    std::set<std::string> plain_columns_;
};

} // namespace

std::string_view Layout::format() const {
    if (counts_rows()) {
        return container == DataSource::Container::Parquet ? "parquet" : "xlsx";
    }
    constexpr std::array names{"text", "jsonl", "json", "csv"};
    return kind == Kind::Table && header.dialect.delimiter == '\t' ? "tsv" : names.at(static_cast<std::size_t>(kind));
}

RowForm Layout::form() const {
    return mapping.columns.contains(Part::Chosen)                                              ? RowForm::Pairs
           : mapping.columns.contains(Part::Label) && !mapping.columns.at(Part::Label).empty() ? RowForm::Verdicts
                                                                                               : RowForm::Examples;
}

bool Layout::needs_tokenizer() const {
    return mapping.shape == nullptr || mapping.shape->kind != RecordShape::Kind::Ids;
}

bool Layout::marks_replies() const {
    const Columns found = columns_found();
    return has_conversations || found.contains(Part::Completion) || found.contains(Part::Chosen) ||
           found.contains(Part::Labels) || found.contains(Part::AssistantMasks) || found.contains(Part::CompletionMask);
}

Columns Layout::columns_found() const {
    Columns found = mapping.columns;
    std::erase_if(found, [&](const auto& pair) { return !find_column(columns, pair.second); });
    return found;
}

std::vector<std::string> Layout::unread_columns() const {
    std::vector<std::string> unread = columns;
    for (const std::string& column : read_columns(*this)) {
        std::erase(unread, find_column(columns, column));
    }
    return unread;
}

std::vector<std::string> Layout::turn_columns() const {
    std::vector<std::string> names = user.columns();
    std::ranges::copy(assistant.columns(), std::back_inserter(names));
    return names;
}

std::string Layout::fingerprint() const {
    const auto [delimiter, has_quotes, pads_cells, has_columns] = header.dialect;
    return fmt::format("{}\n{}\n{} {} {} {} {}\n{} {}\n{} {}{}", format(), encoding, delimiter, has_quotes, pads_cells,
                       has_columns, header.line, has_conversations, to_string(mapping.columns), user.text().size(),
                       user.text(), assistant.text());
}

Layout find_layout(const DataSource& source, const DataFormat& format, Monitor& monitor) {
    const fs::path& path = source.path();
    refuse_binary(source);
    const bool is_sheet = source.container() == DataSource::Container::Workbook;
    Layout layout{.encoding = format.encoding,
                  .user = format.user,
                  .assistant = format.assistant,
                  .container = source.container()};
    const bool is_known = layout.counts_rows();
    const std::string start = read_start(source, is_known ? "" : format.encoding);
    const std::string name = is_known              ? (is_sheet ? "csv" : "jsonl")
                             : format.name.empty() ? format_by_name(path, start)
                                                   : format.name;
    layout.kind = kind_of(name, start);
    refuse_idle_options(path, format, layout);
    if (format.makes_turns()) {
        layout.mapping = turns_mapping(format.columns);
        layout.has_conversations = true;
    }
    if (layout.kind == Kind::Text) {
        if (format.name.empty()) {
            warn_of_records_in_text(path, start, monitor);
        }
        return layout;
    }
    if (layout.kind == Kind::Table) {
        const std::string usual = is_sheet ? "," : fmt::format("{}{}", name == "tsv" ? "\t" : "", usual_delimiters);
        layout.header = find_header(source, format.encoding, format.delimiter ? std::string{*format.delimiter} : usual,
                                    format.has_quotes, format.columns, layout.turn_columns());
        layout.header.is_sheet = is_sheet;
    }
    layout.problem = Sample(source, format.columns, layout, monitor).problem();
    if (!layout.problem.empty()) {
        layout.mapping = {};
    } else if (layout.header.has_title) {
        monitor.warn(fmt::format("{}: line {} is the header, so the lines above it are not read", path.string(),
                                 layout.header.line));
    }
    return layout;
}

RecordReader read_records(TextReader& text, const Layout& layout) {
    RecordReader next = layout.kind == Kind::Table       ? table_records(text, layout.header)
                        : layout.kind == Kind::JsonItems ? json_items(text)
                                                         : json_lines(text);
    return [next = std::move(next), has_rows = layout.counts_rows()] {
        std::optional<RawRecord> record = next();
        if (record) {
            record->is_row = has_rows;
        }
        return record;
    };
}

} // namespace vernier
