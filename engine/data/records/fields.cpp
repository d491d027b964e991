#include "engine/data/records/fields.h"

#include "engine/core/strings.h"
#include "engine/data/records/columns.h"
#include "engine/data/records/text_reader.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

JsonDocument parse_record(const RawRecord& record) {
    try {
        return {record.text, record.place()};
    } catch (const Error& error) {
        const std::string_view text = record.text;
        if (text.starts_with("//") || text.starts_with('#')) {
            throw bad_input("{}: JSON has no comments; remove this line", record.place());
        }
        if (text.ends_with("},") && Json::accept(text.substr(0, text.size() - 1))) {
            throw bad_input("{}: a comma follows the record; JSONL has none, and an array needs its brackets",
                            record.place());
        }
        const bool has_lines = record.text.find('\n') != std::string::npos;
        throw bad_input("{}{}", error.what(), has_lines ? " (counting lines from the record's first)" : "");
    }
}

bool lists_messages(const std::string& text) {
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start == std::string::npos || text[start] != '[') {
        return false;
    }
    try {
        const JsonDocument cell(text, "");
        const Json& list = cell.root().raw();
        return !list.empty() && (list[0].contains("role") || list[0].contains("from"));
    } catch (const Error& /*plain_text*/) {
        return false;
    }
}

} // namespace

Fields::Fields(const RawRecord& record, std::span<const std::string> header)
    : record_(&record), place_(record.place()), names_(header.begin(), header.end()) {
    if (const std::optional<Index> offset = find_invalid_utf8(record.text)) {
        throw bad_input("{}: {}", place_, describe_stray_byte(record.text[*offset]));
    }
    if (record.text.starts_with("```") &&
        (record.cells.empty() || !record.fault.empty() || trimmed(record.text) == "```")) {
        throw bad_input("{}: this is a Markdown code fence; remove this line", place_);
    }
    if (!record.fault.empty()) {
        throw bad_input("{}: {}", place_, record.fault);
    }
    if (!record.cells.empty()) {
        Json cells = Json::object();
        for (std::size_t i = 0; i < header.size(); ++i) {
            cells[header[i]] = record.cells[i];
        }
        cells_ = std::make_shared<const Json>(std::move(cells));
        return;
    }
    documents_.push_back(parse_record(record));
    if (!root().is_object()) {
        throw root().unexpected(R"(a record like {"text": "..."})");
    }
    require_few_keys(root(), root().raw());
    for (const auto& member : root().raw().items()) {
        names_.push_back(member.key());
    }
}

JsonView Fields::root() const {
    return cells_ ? JsonView(cells_.get(), &place_, "") : documents_.front().root();
}

JsonView Fields::operator[](std::string_view column) const {
    const std::optional<std::string> name = find_column(names_, column);
    return name ? root()[*name] : JsonView(nullptr, &place_, std::string(column));
}

bool Fields::lacks(std::string_view column) const {
    const JsonView value = (*this)[column];
    return !value || (value.is_text() && is_blank(value.text()));
}

void Fields::require(std::string_view column) const {
    if (!(*this)[column].exists()) {
        throw root().unexpected(fmt::format(R"(a record with "{}", like the first)", excerpt(column)));
    }
}

std::string Fields::text(std::string_view column) const {
    // A whole number has one spelling. Parsing has lost that of any other.
    const JsonView value = (*this)[column];
    return value && value.raw().is_number_integer() ? value.dump() : value.text();
}

JsonView Fields::structure(std::string_view column) {
    JsonView value = (*this)[column];
    if (!value.is_text()) {
        return value;
    }
    if (value.text().starts_with("[{'")) {
        throw value.error("this is how Python prints a list, and not JSON; write the column with json.dumps");
    }
    return documents_.emplace_back(value.text(), fmt::format("{}: {}", place_, excerpt(column))).root();
}

JsonView Fields::list(std::string_view column) {
    const JsonView value = structure(column);
    return value.is_array() ? value : throw value.unexpected("a list");
}

nlohmann::ordered_json Fields::ordered_list(std::string_view column) {
    return in_order(column, list(column));
}

nlohmann::ordered_json Fields::ordered_object(std::string_view column) {
    const JsonView parsed = structure(column);
    return parsed.is_object() ? in_order(column, parsed) : throw parsed.unexpected("an object");
}

nlohmann::ordered_json Fields::in_order(std::string_view column, const JsonView& parsed) const {
    if (const JsonView value = (*this)[column]; value.is_text()) {
        return parse_in_order(value.text(), parsed);
    }
    return std::move(parse_in_order(record_->text, root()).at(find_column(names_, column).value_or("")));
}

std::optional<bool> Fields::truth(std::string_view column) const {
    const JsonView value = (*this)[column];
    const std::string word = value.is_text() ? plain_name(value.text()) : value ? value.dump() : "";
    const bool is_true = word == "true" || word == "1";
    return is_true || word == "false" || word == "0" ? std::optional(is_true) : std::nullopt;
}

bool Fields::holds_messages(std::string_view column) const {
    const JsonView value = (*this)[column];
    if (!cells_ || !value.is_text()) {
        return value.is_array() || value.is_object();
    }
    return value.text().starts_with("[{'role'") || lists_messages(value.text());
}

} // namespace vernier
