#include "engine/io/json.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/io/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace vernier {
namespace {

constexpr Index largest_file = 512 * mebibyte;
/// Copying and printing recurse, so unbounded nesting could exhaust the stack.
constexpr Index deepest_nesting = 100;

bool nests_too_deeply(std::string_view text) {
    Index depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size() && depth <= deepest_nesting; ++i) {
        const char c = text[i];
        if (in_string && c == '\\') {
            ++i;
        } else if (c == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += static_cast<Index>(c == '[' || c == '{') - static_cast<Index>(c == ']' || c == '}');
        }
    }
    return depth > deepest_nesting;
}

/// nlohmann's message, without its exception id or the input that it quotes at any length.
std::string cause_of(const Json::exception& error, bool one_line) {
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    const std::size_t position = message.find(one_line ? "column " : "line ");
    return std::string(message.substr(position != std::string_view::npos ? position : message.find("] ") + 2, 200));
}

Json parse(std::string_view text, const std::string& source) {
    if (nests_too_deeply(text)) {
        throw bad_input("{}: the JSON nests deeper than {} levels", source, deepest_nesting);
    }
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        throw bad_input("{}: not valid JSON: {}", source, cause_of(error, text.find('\n') == std::string_view::npos));
    }
}

/// An object or an array that a parser is inside of.
struct Container {
    std::string place;
    bool is_array = false;
    Index items = 0;
    std::string key; ///< The latest.
    std::set<std::string> keys;

    std::string next_place() {
        return is_array ? fmt::format("{}[{}]", place, items++) : place + (place.empty() ? "" : ".") + key;
    }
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
    return {member, source_, place_.empty() ? std::string(key) : fmt::format("{}.{}", place_, key)};
}

std::vector<std::pair<std::string_view, JsonView>> JsonView::members() const {
    if (!is_object()) {
        throw unexpected("an object");
    }
    std::vector<std::pair<std::string_view, JsonView>> result;
    for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
        result.emplace_back(key, JsonView(&value, source_, place_.empty() ? key : place_ + "." + key));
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

JsonDocument JsonDocument::load(const fs::path& path) {
    return {read_text(path, largest_file), path.string()};
}

void require_known_keys(const JsonView& object, const std::vector<std::string_view>& known) {
    for (const auto& [key, value] : object.members()) {
        if (std::ranges::find(known, key) == known.end()) {
            throw value.error(fmt::format("there is no such key; the keys here are {}", fmt::join(known, ", ")));
        }
    }
}

void require_unique_keys(std::string_view text, const std::string& source) {
    using Event = Json::parse_event_t;
    std::vector<Container> open{{}};
    std::ignore = Json::parse(text, [&](int /*depth*/, Event event, const Json& parsed) {
        if (event == Event::object_start || event == Event::array_start) {
            open.push_back({open.back().next_place(), event == Event::array_start});
        } else if (event == Event::object_end || event == Event::array_end) {
            open.pop_back();
        } else if (event == Event::value) {
            open.back().next_place();
        } else {
            Container& object = open.back();
            object.key = parsed.get<std::string>();
            if (!object.keys.insert(object.key).second) {
                throw bad_input("{}: {}: the key is given twice", source, excerpt(object.next_place()));
            }
        }
        return true;
    });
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
