#pragma once

#include "engine/formats/files.h"

#include <nlohmann/json_fwd.hpp>

#include <limits>
#include <memory>
#include <vector>

namespace vernier {

using Json = nlohmann::json;

/// Reads one place in a JSON document. A value of the wrong kind is an Error that names the file and the place.
/// It also spares its users nlohmann's slow header. Valid as long as the document.
class JsonView {
public:
    JsonView(const Json* value, const std::string* source, std::string place)
        : value_(value), source_(source), place_(std::move(place)) {}

    /// Whether the key is there, even if its value is null.
    [[nodiscard]] bool exists() const { return value_ != nullptr; }
    /// Whether it is there and not null.
    explicit operator bool() const;
    /// Nor an empty object or array, which Python takes for false.
    [[nodiscard]] bool is_filled() const;
    [[nodiscard]] bool is_text() const;
    [[nodiscard]] bool is_array() const;
    [[nodiscard]] bool is_object() const;

    /// A member of an object. Of something absent or null, every member is absent.
    [[nodiscard]] JsonView operator[](std::string_view key) const;
    [[nodiscard]] std::vector<std::pair<std::string_view, JsonView>> members() const;
    [[nodiscard]] std::vector<JsonView> items() const;

    [[nodiscard]] bool boolean() const;
    [[nodiscard]] bool boolean_or(bool fallback) const { return *this ? boolean() : fallback; }
    [[nodiscard]] Index integer(Index least = 0, Index most = std::numeric_limits<Index>::max()) const;
    [[nodiscard]] std::vector<Index> integers() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] std::string text_or(const std::string& fallback) const { return *this ? text() : fallback; }

    [[nodiscard]] const Json& raw() const { return *value_; }
    [[nodiscard]] std::string dump() const;
    [[nodiscard]] Error error(std::string_view cause) const;
    /// "expected ..., found ..."
    [[nodiscard]] Error unexpected(std::string_view expected) const;

private:
    [[nodiscard]] JsonView item(std::size_t index) const;

    const Json* value_;
    const std::string* source_;
    std::string place_;
};

class JsonDocument {
public:
    /// `source` names the text in messages. Throws an Error with the line and column of a syntax error.
    JsonDocument(std::string_view text, std::string source);
    static JsonDocument of(Json value, std::string source);
    static JsonDocument load(const fs::path& path);

    [[nodiscard]] JsonView root() const { return {value_.get(), source_.get(), ""}; }

private:
    JsonDocument() = default;

    std::shared_ptr<const std::string> source_;
    std::shared_ptr<const Json> value_;
};

/// Throws an Error, at `place`, if `value` is an object with more keys than a record may have.
void require_few_keys(const JsonView& place, const Json& value);
/// The text of `parsed` again, with its keys in their order. That takes quadratic time in the keys of an object, so it
/// throws an Error if one has too many.
nlohmann::ordered_json parse_in_order(std::string_view text, const JsonView& parsed);

/// Whether the file is JSON whose "format" is this. Any other file, or none, is not.
bool has_format(const fs::path& path, std::string_view format);

/// Throws an Error that names any other key of the object, which would be ignored.
void require_known_keys(const JsonView& object, const std::vector<std::string_view>& known);

/// JSON keeps the last of two values with one key, so the first would be ignored. Throws an Error that names such a
/// key. The text must be valid JSON.
void require_unique_keys(std::string_view text, const std::string& source);

/// A number that is not finite becomes null, and a byte that is not UTF-8 (in a file name, say) becomes U+FFFD.
/// An indent of -1 gives one line.
std::string to_text(const Json& value, int indent = -1);

} // namespace vernier
