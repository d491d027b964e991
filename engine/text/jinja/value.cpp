#include "engine/text/jinja/value.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/text/jinja/python_string.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace vernier::jinja {

Value::Value(std::string text) {
    spend(2 * Allowance::step + std::ssize(text));
    content_ = std::make_shared<const std::string>(std::move(text));
}

Value::Value(Values items, SequenceKind kind) {
    spend(Allowance::step * (2 + std::ssize(items)));
    Index depth = 0;
    for (const Value& item : items) {
        depth = std::max(depth, item.depth_as_item());
    }
    content_ = std::make_shared<const Sequence>(Sequence{std::move(items), kind, depth + 1});
}

Value::Value(Dict entries) {
    spend(2 * Allowance::step * (1 + std::ssize(entries.entries_)));
    for (const auto& [key, item] : entries.entries_) {
        entries.depth_ = std::max(entries.depth_, item.depth_as_item() + 1);
    }
    content_ = std::make_shared<const Dict>(std::move(entries));
}

Value Value::undefined(const Value& name) {
    Value result;
    const Text* text = name.get_if<Text>();
    result.content_ = Undefined{text == nullptr ? nullptr : *text};
    return result;
}

Value Value::from_json(const nlohmann::ordered_json& json) {
    using Type = nlohmann::ordered_json::value_t;
    switch (json.type()) {
    case Type::boolean:
        return json.get<bool>();
    case Type::number_unsigned:
    case Type::number_integer:
        if (json.is_number_unsigned() && !std::in_range<Index>(json.get<std::uint64_t>())) {
            throw bad_input("the number {} is too large for a template", json.get<std::uint64_t>());
        }
        return json.get<Index>();
    case Type::number_float:
        return json.get<double>();
    case Type::string:
        return json.get_ref<const std::string&>();
    case Type::array: {
        Values items;
        std::ranges::transform(json, std::back_inserter(items), from_json);
        return items;
    }
    case Type::object: {
        std::vector<Dict::Entry> entries;
        for (const auto& [key, item] : json.get_ref<const nlohmann::ordered_json::object_t&>()) {
            entries.emplace_back(key, from_json(item));
        }
        return Dict(std::move(entries));
    }
    default:
        return none;
    }
}

bool Value::is(SequenceKind kind) const {
    return is_sequence() && sequence().kind == kind;
}

bool Value::is_true() const {
    if (is_number()) {
        return number() != 0;
    }
    if (is_text()) {
        return !text().empty();
    }
    if (is_sequence()) {
        return is(SequenceKind::Generator) || !sequence().items.empty();
    }
    return is_dict() ? !dict().entries().empty() : !is_undefined() && !is_none();
}

Index Value::integer() const {
    if (const bool* truth = get_if<bool>()) {
        return *truth ? 1 : 0;
    }
    return is_integer() ? std::get<Index>(content_) : throw unexpected("an integer");
}

double Value::number() const {
    if (is_integer()) {
        return static_cast<double>(integer());
    }
    return is_number() ? std::get<double>(content_) : throw unexpected("a number");
}

const std::string& Value::text() const {
    return is_text() ? *std::get<Text>(content_) : throw unexpected("a string");
}

const Sequence& Value::sequence() const {
    return is_sequence() ? *std::get<std::shared_ptr<const Sequence>>(content_) : throw unexpected("a list");
}

const Dict& Value::dict() const {
    return is_dict() ? *std::get<std::shared_ptr<const Dict>>(content_) : throw unexpected("a dict");
}

std::shared_ptr<const Sequence> Value::iterate() const {
    if (is(SequenceKind::Generator) && std::exchange(sequence().was_read, true)) {
        throw bad_input("reading a generator twice is not supported; keep its items with '| list'");
    }
    if (is_sequence()) {
        spend(Allowance::step * std::ssize(sequence().items));
        return std::get<std::shared_ptr<const Sequence>>(content_);
    }
    Values items;
    if (is_text()) {
        std::ranges::copy(characters_of(text()), std::back_inserter(items));
    } else if (is_dict()) {
        std::ranges::transform(dict().entries(), std::back_inserter(items), &Dict::Entry::first);
    } else if (!is_undefined()) {
        throw unexpected("something to loop over");
    }
    return Value(std::move(items)).iterate();
}

std::string Value::describe() const {
    if (const Undefined* missing = get_if<Undefined>(); missing != nullptr && missing->name) {
        return fmt::format("'{}', which is undefined", excerpt(*missing->name));
    }
    if (is_sequence()) {
        constexpr std::array kinds{"a list", "a tuple", "a range or a view of a dict", "a generator"};
        return kinds.at(static_cast<std::size_t>(sequence().kind));
    }
    constexpr std::array types{
        "something undefined", "none",   "a boolean", "an integer", "a float", "a string", "", "a dict",
        "a namespace",         "a loop", "a function"};
    return types.at(content_.index());
}

Error Value::unexpected(std::string_view expected) const {
    return bad_input("expected {}, found {}", expected, describe());
}

Index Value::depth_as_item() const {
    if (get_if<Namespace>() != nullptr || get_if<Loop>() != nullptr) { // It could come to hold itself.
        throw bad_input("keeping {} inside another value is not supported", describe());
    }
    Index depth = 0;
    if (is_sequence()) {
        depth = sequence().depth;
    } else if (is_dict()) {
        depth = dict().depth_;
    }
    if (depth >= limits::template_value_depth) {
        throw bad_input("a value nests deeper than {} levels", limits::template_value_depth);
    }
    return depth;
}

std::size_t Dict::position_of(std::string_view key) const {
    spend(std::ssize(entries_) * (2 + std::ssize(key) / 8));
    return std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.first.text() == key; }) -
           entries_.begin();
}

const Value* Dict::find(std::string_view key) const {
    const std::size_t position = position_of(key);
    return position < entries_.size() ? &entries_[position].second : nullptr;
}

void Dict::set(const Value& key, Value value) {
    if (const std::size_t position = position_of(key.text()); position < entries_.size()) {
        entries_[position].second = std::move(value);
    } else {
        entries_.emplace_back(key, std::move(value));
    }
}

} // namespace vernier::jinja
