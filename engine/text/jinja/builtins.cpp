#include "engine/text/jinja/builtins.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/text/jinja/date.h"
#include "engine/text/jinja/operators.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/python_string.h"
#include "engine/text/tokenizer/characters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

namespace vernier::jinja {
namespace {

/// One value for each parameter.
using Given = const Values&;
using Table = std::map<std::string_view, Builtin>;

struct Parameter {
    Parameter(const char* called) : name(called) {}
    Parameter(const char* called, Value otherwise) : name(called), fallback(std::move(otherwise)) {}

    std::string_view name;
    std::optional<Value> fallback;
};

Builtin taking(const std::vector<Parameter>& parameters, Value (*body)(Given)) {
    std::vector<std::string_view> names;
    std::ranges::transform(parameters, std::back_inserter(names), &Parameter::name);
    return [=](Arguments arguments) {
        Values given;
        for (const std::optional<Value>& argument : match_arguments(std::move(arguments), names)) {
            const Parameter& parameter = parameters[given.size()];
            const std::optional<Value>& value = argument ? argument : parameter.fallback;
            if (!value) {
                throw bad_input("the argument '{}' is missing", parameter.name);
            }
            given.push_back(*value);
        }
        return body(given);
    };
}

Builtin of_one(Value (*body)(Given)) {
    return taking({"value"}, body);
}

Builtin as_test(std::string_view spelling) {
    return [apply = find_operator(spelling)](const Arguments& arguments) {
        if (arguments.positional.size() != 2 || !arguments.named.entries().empty()) {
            throw bad_input("the test takes one argument");
        }
        return apply(arguments.positional[0], arguments.positional[1]);
    };
}

std::optional<std::string_view> optional_text(const Value& value) {
    return value.is_none() ? std::nullopt : std::optional<std::string_view>(value.text());
}

// Strings.

Value strip(std::string_view text, const Value& characters) {
    return strip_left(strip_right(text, optional_text(characters)), optional_text(characters));
}

Value split(Given a) {
    const std::vector<std::string_view> parts = split_text(a[0].text(), optional_text(a[1]), a[2].integer());
    return Values(parts.begin(), parts.end());
}

template <bool at_start>
Value has_affix(Given a) {
    const std::string& text = a[0].text();
    return std::ranges::any_of(a[1].is(SequenceKind::Tuple) ? a[1].iterate()->items : Values{a[1]},
                               [&](const Value& affix) {
                                   spend(std::ssize(affix.text()));
                                   return at_start ? text.starts_with(affix.text()) : text.ends_with(affix.text());
                               });
}

Value join(const Value& items, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto sequence = items.iterate(); const Value& item : sequence->items) {
        spend(std::ssize(before));
        text.append(std::exchange(before, separator)).append(to_string(item));
    }
    return text;
}

Value capitalize(Given a) {
    const std::string text = to_string(a[0]);
    const std::size_t first = first_character(text).size();
    return to_upper(text.substr(0, first)) + to_lower(text.substr(first));
}

Value indent(Given a) {
    const std::string margin = (a[1].is_text() ? a[1] : find_operator("*")(" ", a[1])).text();
    const std::string whole = to_string(a[0]);
    const std::vector<std::string_view> lines = split_text(whole, "\n", -1);
    std::string text = (a[2].is_true() ? margin : "") + std::string(lines.front());
    for (const std::string_view line : std::span(lines).subspan(1)) {
        spend(std::ssize(margin));
        text.append("\n").append(line.empty() && !a[3].is_true() ? "" : margin).append(line);
    }
    return text;
}

Value dump_json(Given a) {
    JsonStyle style{.ascii_only = a[1].is_true(), .sort_keys = a[4].is_true()};
    if (!a[2].is_none()) {
        style.indent = (a[2].is_text() ? a[2] : find_operator("*")(" ", a[2])).text();
        style.item_separator = ',';
    }
    if (!a[3].is_none()) {
        style.item_separator = to_string(item_of(a[3], Index{0}));
        style.key_separator = to_string(item_of(a[3], Index{1}));
    }
    return to_json(a[0], style);
}

// Numbers.

template <class Number>
std::optional<Number> parse_number(const Value& value) {
    std::string_view text = value.is_text() ? strip_left(strip_right(value.text())) : "";
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    Number number{};
    const auto [end, error] = leading_number(text, number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> as_float(const Value& value) {
    return value.is_number() ? value.number() : parse_number<double>(value);
}

Value to_integer(Given a) {
    if (const std::optional<Index> whole = a[0].is_integer() ? a[0].integer() : parse_number<Index>(a[0])) {
        return *whole;
    }
    const std::optional<double> number = as_float(a[0]);
    return number && std::abs(*number) < 0x1p63 ? Value(static_cast<Index>(*number)) : a[1];
}

Value to_float(Given a) {
    const std::optional<double> number = as_float(a[0]);
    return number ? Value(*number) : a[1];
}

// Containers.

Value length(Given a) {
    if (a[0].is(SequenceKind::Generator)) {
        throw a[0].unexpected("something with a length");
    }
    if (a[0].is_text()) {
        return count_characters(a[0].text());
    }
    return std::ssize(a[0].is_sequence() ? a[0].sequence().items : a[0].iterate()->items);
}

Value pair_of(const Dict::Entry& entry) {
    return {Values{entry.first, entry.second}, SequenceKind::Tuple};
}

template <class Projection>
Value entries_of(const Value& dict, Projection project, SequenceKind kind) {
    Values items;
    std::ranges::transform(dict.dict().entries(), std::back_inserter(items), project);
    return {std::move(items), kind};
}

Value sort_dict(Given a) {
    std::multimap<std::string, Value> by_key; // Keys that differ only in case keep their order.
    for (const Dict::Entry& entry : a[0].dict().entries()) {
        by_key.emplace(a[1].is_true() ? to_string(entry.first) : to_lower(entry.first.text()), pair_of(entry));
    }
    Values items;
    for (const auto& [key, pair] : by_key) {
        items.push_back(pair);
    }
    return items;
}

Value get(Given a) {
    const Value* found = a[1].is_text() ? a[0].dict().find(a[1].text()) : nullptr;
    return found == nullptr ? a[2] : *found;
}

/// A path is like "function.name".
Value follow(Value value, const Value& path) {
    if (!path.is_text()) {
        return item_of(value, path);
    }
    for (const std::string_view part : split_text(path.text(), ".", -1)) {
        const bool is_index =
            !part.empty() && part.size() < 10 && part.find_first_not_of("0123456789") == std::string_view::npos;
        value = item_of(value, is_index ? Value(Index{std::stol(std::string(part))}) : Value(part));
    }
    return value;
}

/// What `sort`, `unique`, `min` and `max` compare of an item.
Value key_of(const Value& item, const Value& case_sensitive, const Value& attribute) {
    const Value key = attribute.is_none() ? item : follow(item, attribute);
    return key.is_text() && !case_sensitive.is_true() ? to_lower(key.text()) : key;
}

Values sorted(const Value& sequence, bool descends, const Value& case_sensitive, const Value& attribute) {
    const auto precedes = [&](const Value& a, const Value& b) { return descends ? less(b, a) : less(a, b); };
    std::multimap<Value, Value, decltype(precedes)> by_key(precedes); // Equals keep their order, as in Python.
    const auto given = sequence.iterate();
    for (const Value& item : given->items) {
        by_key.emplace(key_of(item, case_sensitive, attribute), item);
    }
    Values items;
    for (const auto& [key, item] : by_key) {
        items.push_back(item);
    }
    return items;
}

template <bool largest>
Value extreme(Given a) {
    return item_of(sorted(a[0], largest, a[1], a[2]), Index{0});
}

Value unique(Given a) {
    Values keys;
    Values items;
    for (const auto sequence = a[0].iterate(); const Value& item : sequence->items) {
        const Value key = key_of(item, a[1], a[2]);
        if (std::ranges::none_of(keys, [&](const Value& seen) { return equal(key, seen); })) {
            keys.push_back(key);
            items.push_back(item);
        }
    }
    return {std::move(items), SequenceKind::Generator};
}

Value reverse(Given a) {
    if (a[0].is_text()) {
        return slice_of(a[0], none, none, Index{-1});
    }
    Values items = a[0].iterate()->items;
    std::ranges::reverse(items);
    return {std::move(items), SequenceKind::Generator};
}

/// Applies the filter or test that is named at `position` to `item`, with the arguments after that.
Value apply_named(BuiltinKind kind, const Arguments& arguments, Index position, const Value& item) {
    const std::string& name = arguments.positional[position].text();
    if (name == "map") { // It would recurse once for each argument.
        throw bad_input("mapping the filter 'map' is not supported");
    }
    spend(Allowance::step * (4 + std::ssize(arguments.positional) + std::ssize(arguments.named.entries())));
    Arguments inner{Values(arguments.positional.begin() + position, arguments.positional.end()), arguments.named};
    inner.positional.front() = item;
    return require_builtin(kind, name)(std::move(inner));
}

/// The filters that yield take anything false for empty.
Values items_to_filter(const Arguments& arguments) {
    return arguments.positional.front().is_true() ? arguments.positional.front().iterate()->items : Values();
}

template <bool keeps, bool by_attribute>
Value select(const Arguments& arguments) {
    constexpr std::size_t test = by_attribute ? 2 : 1;
    if (arguments.positional.size() < test) {
        throw bad_input("the attribute's name is missing");
    }
    Values items = items_to_filter(arguments);
    std::erase_if(items, [&](const Value& item) {
        const Value subject = by_attribute ? follow(item, arguments.positional[1]) : item;
        const bool has_test = arguments.positional.size() > test;
        return (has_test ? apply_named(BuiltinKind::Test, arguments, test, subject) : subject).is_true() != keeps;
    });
    return {std::move(items), SequenceKind::Generator};
}

Value map(const Arguments& arguments) {
    static const Builtin attribute = taking({"value", "attribute", {"default", none}}, [](Given a) {
        const Value found = follow(a[0], a[1]);
        return found.is_undefined() && !a[2].is_none() ? a[2] : found;
    });
    Values items = items_to_filter(arguments);
    for (Value& item : items) {
        item = arguments.positional.size() > 1 ? apply_named(BuiltinKind::Filter, arguments, 1, item)
                                               : attribute({{item}, arguments.named});
    }
    return {std::move(items), SequenceKind::Generator};
}

// Functions.

Value range(Given a) {
    const Index stop = a[a[1].is_none() ? 0 : 1].integer();
    const Index step = a[2].integer();
    Values numbers;
    for (Index i = a[1].is_none() ? 0 : a[0].integer(); step >= 0 ? i < stop : i > stop;) {
        if (std::ssize(numbers) == limits::template_range) {
            throw bad_input("a range has more than {} numbers", limits::template_range);
        }
        numbers.emplace_back(i);
        if (__builtin_add_overflow(i, step, &i)) {
            break;
        }
    }
    return {std::move(numbers), SequenceKind::View};
}

Value make_dict(const Arguments& arguments) {
    if (arguments.positional.size() > 1) {
        throw bad_input("there are too many arguments");
    }
    Dict members = arguments.positional.empty() ? Dict() : arguments.positional.front().dict();
    for (const auto& [name, value] : arguments.named.entries()) {
        members.set(name, value);
    }
    return members;
}

// The tables.

Table filters() {
    const Builtin fallback = taking({"value", {"default_value", ""}, {"boolean", false}}, [](Given a) {
        return a[0].is_undefined() || (a[2].is_true() && !a[0].is_true()) ? a[1] : a[0];
    });
    const std::vector<Parameter> comparing{"value", {"case_sensitive", false}, {"attribute", none}};
    return {
        {"abs", of_one([](Given a) { return a[0].number() < 0 ? negate(a[0]) : a[0]; })},
        {"capitalize", of_one(capitalize)},
        {"count", of_one(length)},
        {"d", fallback},
        {"default", fallback},
        {"dictsort", taking({"value", {"case_sensitive", false}}, sort_dict)},
        {"first", of_one([](Given a) { return item_of(a[0].iterate()->items, Index{0}); })},
        {"float", taking({"value", {"default", 0.0}}, to_float)},
        {"indent", taking({"value", {"width", Index{4}}, {"first", false}, {"blank", false}}, indent)},
        {"int", taking({"value", {"default", Index{0}}}, to_integer)},
        {"items", of_one([](Given a) {
             return entries_of(a[0].is_undefined() ? Dict() : a[0], pair_of, SequenceKind::Generator);
         })},
        {"join", taking({"value", {"d", ""}}, [](Given a) { return join(a[0], to_string(a[1])); })},
        {"last", of_one([](Given a) { return item_of(a[0].iterate()->items, Index{-1}); })},
        {"length", of_one(length)},
        {"list", of_one([](Given a) -> Value { return a[0].iterate()->items; })},
        {"lower", of_one([](Given a) -> Value { return to_lower(to_string(a[0])); })},
        {"map", map},
        {"max", taking(comparing, extreme<true>)},
        {"min", taking(comparing, extreme<false>)},
        {"reject", select<false, false>},
        {"rejectattr", select<false, true>},
        {"replace", taking({"value", "old", "new", {"count", Index{-1}}},
                           [](Given a) -> Value {
                               return replace_text(to_string(a[0]), to_string(a[1]), to_string(a[2]), a[3].integer());
                           })},
        {"reverse", of_one(reverse)},
        {"safe", of_one([](Given a) -> Value { return to_string(a[0]); })}, // Nothing is escaped in any case.
        {"select", select<true, false>},
        {"selectattr", select<true, true>},
        {"sort", taking({"value", {"reverse", false}, {"case_sensitive", false}, {"attribute", none}},
                        [](Given a) -> Value { return sorted(a[0], a[1].is_true(), a[2], a[3]); })},
        {"string", of_one([](Given a) -> Value { return to_string(a[0]); })},
        {"tojson",
         taking({"value", {"ensure_ascii", false}, {"indent", none}, {"separators", none}, {"sort_keys", false}},
                dump_json)},
        {"trim", taking({"value", {"chars", none}}, [](Given a) { return strip(to_string(a[0]), a[1]); })},
        {"unique", taking(comparing, unique)},
        {"upper", of_one([](Given a) -> Value { return to_upper(to_string(a[0])); })},
    };
}

bool is_iterable(const Value& value) {
    return value.is_text() || value.is_sequence() || value.is_dict() || value.is_undefined();
}

/// Templates ask it of true, false and none, of which Python has one each.
Value is_same(Given a) {
    if (a[1].get_if<bool>() == nullptr && !a[1].is_none()) {
        throw bad_input("'sameas' is supported only with true, false and none");
    }
    return (a[0].get_if<bool>() != nullptr || a[0].is_none()) && equal(a[0], a[1]);
}

Table tests() {
    return {
        {"boolean", of_one([](Given a) -> Value { return a[0].get_if<bool>() != nullptr; })},
        {"defined", of_one([](Given a) -> Value { return !a[0].is_undefined(); })},
        {"eq", as_test("==")},
        {"equalto", as_test("==")},
        {"==", as_test("==")},
        {"even", of_one([](Given a) -> Value { return a[0].integer() % 2 == 0; })},
        {"false", of_one([](Given a) -> Value { return a[0].get_if<bool>() != nullptr && !a[0].is_true(); })},
        {"float", of_one([](Given a) -> Value { return a[0].get_if<double>() != nullptr; })},
        {"ge", as_test(">=")},
        {"gt", as_test(">")},
        {"in", as_test("in")},
        {"integer", of_one([](Given a) -> Value { return a[0].get_if<Index>() != nullptr; })},
        {"iterable", of_one([](Given a) -> Value { return is_iterable(a[0]); })},
        {"le", as_test("<=")},
        {"lt", as_test("<")},
        {"mapping", of_one([](Given a) -> Value { return a[0].is_dict(); })},
        {"ne", as_test("!=")},
        {"!=", as_test("!=")},
        {"none", of_one([](Given a) -> Value { return a[0].is_none(); })},
        {"number", of_one([](Given a) -> Value { return a[0].is_number(); })},
        {"odd", of_one([](Given a) -> Value { return a[0].integer() % 2 != 0; })},
        {"sameas", taking({"value", "other"}, is_same)},
        {"sequence", of_one([](Given a) -> Value {
             return is_iterable(a[0]) && !a[0].is(SequenceKind::Generator) && !a[0].is(SequenceKind::View);
         })},
        {"string", of_one([](Given a) -> Value { return a[0].is_text(); })},
        {"true", of_one([](Given a) -> Value { return a[0].get_if<bool>() != nullptr && a[0].is_true(); })},
        {"undefined", of_one([](Given a) -> Value { return a[0].is_undefined(); })},
    };
}

Table methods() {
    const std::vector<Parameter> stripping{"self", {"chars", none}};
    return {
        {"capitalize", of_one(capitalize)},
        {"endswith", taking({"self", "suffix"}, has_affix<false>)},
        {"get", taking({"self", "key", {"default", none}}, get)},
        {"items", of_one([](Given a) { return entries_of(a[0], pair_of, SequenceKind::View); })},
        {"join", taking({"self", "iterable"}, [](Given a) { return join(a[1], a[0].text()); })},
        {"keys", of_one([](Given a) { return entries_of(a[0], &Dict::Entry::first, SequenceKind::View); })},
        {"lower", of_one([](Given a) -> Value { return to_lower(a[0].text()); })},
        {"lstrip", taking(stripping, [](Given a) -> Value { return strip_left(a[0].text(), optional_text(a[1])); })},
        {"replace",
         taking({"self", "old", "new", {"count", Index{-1}}},
                [](Given a) -> Value { return replace_text(a[0].text(), a[1].text(), a[2].text(), a[3].integer()); })},
        {"rstrip", taking(stripping, [](Given a) -> Value { return strip_right(a[0].text(), optional_text(a[1])); })},
        {"split", taking({"self", {"sep", none}, {"maxsplit", Index{-1}}}, split)},
        {"startswith", taking({"self", "prefix"}, has_affix<true>)},
        {"strip", taking(stripping, [](Given a) { return strip(a[0].text(), a[1]); })},
        {"upper", of_one([](Given a) -> Value { return to_upper(a[0].text()); })},
        {"values", of_one([](Given a) { return entries_of(a[0], &Dict::Entry::second, SequenceKind::View); })},
    };
}

Table functions() {
    return {
        {"dict", make_dict},
        {"namespace",
         [](const Arguments& arguments) -> Value {
             return Value::Namespace{std::make_shared<Dict>(make_dict(arguments).dict())};
         }},
        {"raise_exception", taking({"message"},
                                   [](Given a) -> Value {
                                       throw bad_input(
                                           "the template says: {}",
                                           quote_for_json(to_string(slice_of(to_string(a[0]), none, Index{300}, none)),
                                                          false));
                                   })},
        {"range", taking({"start", {"stop", none}, {"step", Index{1}}}, range)},
        {"strftime_now",
         taking({"format", "date"}, [](Given a) -> Value { return format_date(a[1].text(), a[0].text()); })},
    };
}

} // namespace

std::vector<std::optional<Value>> match_arguments(Arguments arguments,
                                                  const std::vector<std::string_view>& parameters) {
    if (arguments.positional.size() > parameters.size()) {
        throw bad_input("there are too many arguments");
    }
    spend(Allowance::step * (1 + std::ssize(parameters) * (1 + std::ssize(arguments.named.entries()))));
    std::vector<std::optional<Value>> matched(parameters.size());
    std::ranges::move(arguments.positional, matched.begin());
    for (const auto& [name, value] : arguments.named.entries()) {
        const std::size_t place = std::ranges::find(parameters, name.text()) - parameters.begin();
        if (place == parameters.size() || matched[place]) {
            throw bad_input("the argument '{}' is not supported here", excerpt(name.text()));
        }
        matched[place] = value;
    }
    return matched;
}

const Builtin* find_builtin(BuiltinKind kind, std::string_view name) {
    static const std::array tables{filters(), tests(), methods(), functions()};
    const Table& table = tables.at(static_cast<std::size_t>(kind));
    const auto found = table.find(name);
    return found == table.end() ? nullptr : &found->second;
}

const Builtin& require_builtin(BuiltinKind kind, std::string_view name) {
    if (const Builtin* builtin = find_builtin(kind, name)) {
        return *builtin;
    }
    throw bad_input("{} is not supported", describe_builtin(kind, name));
}

std::string describe_builtin(BuiltinKind kind, std::string_view name) {
    constexpr std::array kinds{"filter", "test", "method", "function"};
    return fmt::format("the {} '{}'", kinds.at(static_cast<std::size_t>(kind)), excerpt(name));
}

} // namespace vernier::jinja
