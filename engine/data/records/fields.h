#pragma once

#include "engine/data/records/record.h"
#include "engine/formats/json.h"

#include <deque>

namespace vernier {

/// A record's values by column, alike for a JSON object and for a table's row. Every Error starts with its place.
class Fields {
public:
    /// `header` is empty unless the record is a table's. Throws an Error if the record is malformed.
    Fields(const RawRecord& record, std::span<const std::string> header);

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] const std::string& place() const { return place_; }

    /// Absent if the record has no such column.
    [[nodiscard]] JsonView operator[](std::string_view column) const;
    /// Whether it is absent, null or blank.
    [[nodiscard]] bool lacks(std::string_view column) const;
    [[nodiscard]] std::string text(std::string_view column) const;
    /// A list, which may be written as JSON inside a string, as a table's must be.
    [[nodiscard]] JsonView list(std::string_view column);
    /// The same with its keys in the file's order, which a chat template shows.
    [[nodiscard]] nlohmann::ordered_json ordered_list(std::string_view column);
    [[nodiscard]] nlohmann::ordered_json ordered_object(std::string_view column);
    /// If it is true or false, as JSON or a spreadsheet writes those, or 1 or 0.
    [[nodiscard]] std::optional<bool> truth(std::string_view column) const;
    [[nodiscard]] bool holds_messages(std::string_view column) const;

    /// Throws an Error unless the record has this column.
    void require(std::string_view column) const;

private:
    [[nodiscard]] JsonView root() const;
    /// The value, or the JSON that it holds if it is a string.
    [[nodiscard]] JsonView structure(std::string_view column);
    [[nodiscard]] nlohmann::ordered_json in_order(std::string_view column, const JsonView& parsed) const;

    const RawRecord* record_;
    std::string place_;
    std::vector<std::string> names_;
    std::shared_ptr<const Json> cells_;
    std::deque<JsonDocument> documents_; ///< A JSON record's own, and then those inside strings.
};

} // namespace vernier
