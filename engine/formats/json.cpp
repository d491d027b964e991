#include "engine/formats/json.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace vernier {
namespace {

/// Looks only at brackets, commas and quotes, so it refuses before any memory is spent.
void require_within_limits(std::string_view text, const std::string& source) {
    Index depth = 0;
    Index values = 1; // Each other value follows a comma or an opening bracket.
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (in_string) {
            i += c == '\\' ? 1 : 0;
            in_string = c != '"';
            continue;
        }
        const bool opens = c == '[' || c == '{';
        in_string = c == '"';
        depth += static_cast<Index>(opens) - static_cast<Index>(c == ']' || c == '}');
        values += static_cast<Index>(opens || c == ',');
        if (depth > limits::json_depth) {
            throw bad_input("{}: the JSON nests deeper than {} levels", source, limits::json_depth);
        }
        if (values > limits::json_values) {
            throw bad_input("{}: the JSON has more than {} values", source, format_count(limits::json_values));
        }
    }
}

/// nlohmann's message, without its exception id or the input that it quotes at any length.
std::string cause_of(const Json::exception& error, bool one_line) {
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    const std::size_t position = message.find(one_line ? "column " : "line ");
    return std::string(message.substr(position != std::string_view::npos ? position : message.find("] ") + 2, 200));
}

Json parse(std::string_view text, const std::string& source) {
    require_within_limits(text, source);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        throw bad_input("{}: not valid JSON: {}", source, cause_of(error, text.find('\n') == std::string_view::npos));
    }
}

/// Every member has a copy of its parent's place, so a long key is cut. A message shows less of it still.
std::string place_of_member(const std::string& parent, std::string_view key) {
    constexpr std::size_t longest_key = 100;
    return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key.substr(0, longest_key));
}

/// Follows a parser, and builds nothing. One with a callback would take quadratic time over an array of objects.
class UniqueKeys final : public Json::json_sax_t {
public:
    explicit UniqueKeys(const std::string& source) : source_(&source) {}

    bool null() override { return count_item(); }
    bool boolean(bool /*value*/) override { return count_item(); }
    bool number_integer(number_integer_t /*value*/) override { return count_item(); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return count_item(); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count_item(); }
    bool string(string_t& /*value*/) override { return count_item(); }
    bool binary(binary_t& /*value*/) override { return count_item(); }
    bool start_object(std::size_t /*size*/) override { return open(); }
    bool start_array(std::size_t /*size*/) override { return open(); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*why*/) override {
        return false;
    }

    bool key(string_t& name) override {
        open_.back().latest_key = name;
        if (!open_.back().keys.insert(name).second) {
            throw bad_input("{}: {}: the key is given twice", *source_, excerpt(place()));
        }
        return true;
    }

private:
    /// An object or an array that the parser is inside of. An array has no keys.
    struct Container {
        Index items = 0; ///< Those that have ended.
        std::string latest_key;
        std::set<std::string> keys;
    };

    bool count_item() {
        if (!open_.empty()) {
            ++open_.back().items;
        }
        return true;
    }

    bool open() {
        open_.emplace_back();
        return true;
    }

    bool close() {
        open_.pop_back();
        return count_item();
    }

    [[nodiscard]] std::string place() const {
        std::string text;
        for (const Container& each : open_) {
            text = each.keys.empty() ? fmt::format("{}[{}]", text, each.items) : place_of_member(text, each.latest_key);
        }
        return text;
    }

    const std::string* source_;
    std::vector<Container> open_;
};

/// Writers that know only doubles give 3.0 for 3.
bool is_whole(const Json& value) {
    if (value.is_number_float()) {
        const auto number = value.get<double>();
        return number == std::trunc(number) && std::abs(number) < 0x1p53;
    }
    return value.is_number_unsigned() ? value.get<std::uint64_t>() >> 63U == 0 : value.is_number_integer();
}

} // namespace

JsonView::operator bool() const {
    return exists() && !value_->is_null();
}

bool JsonView::is_filled() const {
    return value_ != nullptr && !value_->empty();
}

bool JsonView::is_text() const {
    return exists() && value_->is_string();
}

bool JsonView::is_array() const {
    return exists() && value_->is_array();
}

bool JsonView::is_object() const {
    return exists() && value_->is_object();
}

JsonView JsonView::operator[](std::string_view key) const {
    const Json* member = nullptr;
    if (*this) {
        if (!is_object()) {
            throw unexpected("an object");
        }
        const auto found = value_->find(key);
        member = found == value_->end() ? nullptr : &*found;
    }
    return {member, source_, place_of_member(place_, key)};
}

std::vector<std::pair<std::string_view, JsonView>> JsonView::members() const {
    if (!is_object()) {
        throw unexpected("an object");
    }
    std::vector<std::pair<std::string_view, JsonView>> result;
    for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
        result.emplace_back(key, JsonView(&value, source_, place_of_member(place_, key)));
    }
    return result;
}

JsonView JsonView::item(std::size_t index) const {
    return {&(*value_)[index], source_, fmt::format("{}[{}]", place_, index)};
}

std::vector<JsonView> JsonView::items() const {
    if (!is_array()) {
        throw unexpected("an array");
    }
    std::vector<JsonView> result;
    result.reserve(value_->size());
    for (std::size_t i = 0; i < value_->size(); ++i) {
        result.push_back(item(i));
    }
    return result;
}

bool JsonView::boolean() const {
    if (!exists() || !value_->is_boolean()) {
        throw unexpected("true or false");
    }
    return value_->get<bool>();
}

Index JsonView::integer(Index least, Index most) const {
    if (!exists() || !is_whole(*value_)) {
        throw unexpected("a whole number");
    }
    const auto number = value_->get<Index>();
    if (number < least || number > most) {
        throw unexpected(number < least ? fmt::format("at least {}", least) : fmt::format("at most {}", most));
    }
    return number;
}

std::vector<Index> JsonView::integers() const {
    if (!is_array()) {
        throw unexpected("an array of whole numbers");
    }
    std::vector<Index> result;
    result.reserve(value_->size());
    for (const Json& value : *value_) {
        if (!is_whole(value)) {
            throw item(result.size()).unexpected("a whole number");
        }
        result.push_back(value.get<Index>());
    }
    return result;
}

double JsonView::number() const {
    if (!exists() || !value_->is_number()) {
        throw unexpected("a number");
    }
    return value_->get<double>();
}

const std::string& JsonView::text() const {
    if (!is_text()) {
        throw unexpected("a string");
    }
    return value_->get_ref<const std::string&>();
}

std::string JsonView::dump() const {
    return exists() ? to_text(*value_) : "nothing";
}

Error JsonView::error(std::string_view cause) const {
    return bad_input("{}: {}{}{}", *source_, excerpt(place_), place_.empty() ? "" : ": ", cause);
}

Error JsonView::unexpected(std::string_view expected) const {
    return error(fmt::format("expected {}, found {}", expected, excerpt(dump())));
}

JsonDocument::JsonDocument(std::string_view text, std::string source)
    : source_(std::make_shared<std::string>(std::move(source))),
      value_(std::make_shared<Json>(parse(text, *source_))) {}

JsonDocument JsonDocument::of(Json value, std::string source) {
    JsonDocument document;
    document.source_ = std::make_shared<std::string>(std::move(source));
    document.value_ = std::make_shared<Json>(std::move(value));
    return document;
}

JsonDocument JsonDocument::load(const fs::path& path) {
    return {read_text(path, limits::json_file), path.string()};
}

void require_known_keys(const JsonView& object, const std::vector<std::string_view>& known) {
    for (const auto& [key, value] : object.members()) {
        if (std::ranges::find(known, key) == known.end()) {
            throw value.error(fmt::format("there is no such key; the keys here are {}", fmt::join(known, ", ")));
        }
    }
}

void require_unique_keys(std::string_view text, const std::string& source) {
    UniqueKeys follower(source);
    Json::sax_parse(text, &follower);
}

void require_few_keys(const JsonView& place, const Json& value) {
    if (value.is_object() && std::ssize(value) > limits::record_columns) {
        throw place.error(fmt::format("an object has more than {} keys", limits::record_columns));
    }
}

nlohmann::ordered_json parse_in_order(std::string_view text, const JsonView& parsed) {
    for (std::vector pending{&parsed.raw()}; !pending.empty();) {
        const Json& value = *pending.back();
        pending.pop_back();
        require_few_keys(parsed, value);
        for (const Json& item : value) {
            if (item.is_structured()) {
                pending.push_back(&item);
            }
        }
    }
    return nlohmann::ordered_json::parse(text);
}

bool has_format(const fs::path& path, std::string_view format) {
    try {
        std::error_code ignored;
        return fs::is_regular_file(path, ignored) && JsonDocument::load(path).root()["format"].text() == format;
    } catch (const Error& /*of_another_kind*/) {
        return false;
    }
}

std::string to_text(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace vernier
