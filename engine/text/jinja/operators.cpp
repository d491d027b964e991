#include "engine/text/jinja/operators.h"

#include "engine/core/strings.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/python_string.h"

#include <algorithm>
#include <initializer_list>
#include <map>

namespace vernier::jinja {
namespace {

using Operand = const Value&;

bool is_list_or_tuple(Operand value) {
    return value.is(SequenceKind::List) || value.is(SequenceKind::Tuple);
}

bool are_like_sequences(Operand a, Operand b) {
    return is_list_or_tuple(a) && b.is(a.sequence().kind);
}

void require_numbers(Operand a, Operand b, std::string_view layer_kind) {
    if (!a.is_number() || !b.is_number()) {
        throw bad_input("cannot {} {} and {}", layer_kind, a.describe(), b.describe());
    }
}

Error overflow() {
    return bad_input("integers beyond 64 bits are not supported");
}

Value add(Operand a, Operand b) {
    if (a.is_text() && b.is_text()) {
        return a.text() + b.text();
    }
    if (are_like_sequences(a, b)) {
        Values items = a.sequence().items;
        std::ranges::copy(b.sequence().items, std::back_inserter(items));
        return {std::move(items), a.sequence().kind};
    }
    require_numbers(a, b, "add");
    if (Index sum = 0; a.is_integer() && b.is_integer()) {
        return __builtin_add_overflow(a.integer(), b.integer(), &sum) ? throw overflow() : sum;
    }
    return a.number() + b.number();
}

Value subtract(Operand a, Operand b) {
    require_numbers(a, b, "subtract");
    return add(a, negate(b));
}

Value repeat(const std::string& text, Index times) {
    std::string result;
    for (Index i = 0; i < times && !text.empty(); ++i) {
        spend(Allowance::step / 4 + std::ssize(text));
        result += text;
    }
    return result;
}

Value multiply(Operand a, Operand b) {
    if (a.is_text() || b.is_text()) {
        return a.is_text() ? repeat(a.text(), b.integer()) : repeat(b.text(), a.integer());
    }
    require_numbers(a, b, "multiply");
    if (Index product = 0; a.is_integer() && b.is_integer()) {
        return __builtin_mul_overflow(a.integer(), b.integer(), &product) ? throw overflow() : product;
    }
    return a.number() * b.number();
}

void require_divisor(Operand divisor) {
    if (divisor.number() == 0) {
        throw bad_input("division by zero");
    }
}

Value divide(Operand a, Operand b) {
    require_divisor(b);
    return a.number() / b.number();
}

/// Python's takes the sign of the divisor.
Value modulo(Operand a, Operand b) {
    if (a.is_text()) {
        throw bad_input("formatting a string with '%' is not supported");
    }
    require_divisor(b);
    const Index rest = b.integer() == -1 ? 0 : a.integer() % b.integer();
    return rest != 0 && (rest < 0) != (b.integer() < 0) ? rest + b.integer() : rest;
}

Value floor_divide(Operand a, Operand b) {
    const Value multiple = subtract(a, modulo(a, b));
    return b.integer() == -1 ? negate(multiple) : Value(multiple.integer() / b.integer());
}

bool equal_dicts(const Dict& a, const Dict& b) {
    return a.entries().size() == b.entries().size() && std::ranges::all_of(a.entries(), [&](const Dict::Entry& entry) {
               const Value* other = b.find(entry.first.text());
               return other != nullptr && equal(entry.second, *other);
           });
}

/// Python's own attributes hide a dict's keys from `.`, and stand in for absent keys under `[]`. Only those are listed
/// that could be taken for the name of some data.
std::optional<Value> python_attribute(Operand object, Operand name) {
    const auto is_among = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::find(names, name.text()) != names.end();
    };
    if ((object.is_dict() && is_among({"items", "keys", "values", "get", "copy"})) ||
        (object.is_text() && is_among({"title", "format", "index", "count", "split", "strip", "lower", "upper"})) ||
        (is_list_or_tuple(object) && is_among({"index", "count"}))) {
        return Value::Function{};
    }
    if (object.is_dict() && is_among({"update", "pop", "clear"})) { // The sandbox hides these.
        return Value::undefined(name);
    }
    return std::nullopt;
}

Value loop_attribute(const Value::Loop& loop, Operand name) {
    const Values& items = loop.sequence->items;
    const Index left = std::ssize(items) - 1 - loop.index;
    const std::initializer_list<std::pair<std::string_view, Value>> attributes{
        {"index0", loop.index},
        {"index", loop.index + 1},
        {"revindex0", left},
        {"revindex", left + 1},
        {"first", loop.index == 0},
        {"last", left == 0},
        {"length", std::ssize(items)},
        {"previtem", loop.index > 0 ? items[loop.index - 1] : Value::undefined(name)},
        {"nextitem", left > 0 ? items[loop.index + 1] : Value::undefined(name)}};
    const auto* found = std::ranges::find(attributes, name.text(), &std::pair<std::string_view, Value>::first);
    return found != attributes.end() ? found->second
                                     : throw bad_input("'loop.{}' is not supported", excerpt(name.text()));
}

std::optional<Value> member_of(Operand object, Operand name) {
    if (const auto* loop = object.get_if<Value::Loop>()) {
        return loop_attribute(*loop, name);
    }
    const Value* member = nullptr;
    if (const auto* space = object.get_if<Value::Namespace>()) {
        member = space->members->find(name.text());
    } else if (object.is_dict()) {
        member = object.dict().find(name.text());
    }
    return member == nullptr ? std::nullopt : std::optional(*member);
}

void require_subscriptable(Operand object) {
    if (object.is_undefined() || (object.is_sequence() && !is_list_or_tuple(object))) {
        throw bad_input("cannot look inside {}", object.describe());
    }
}

template <class Items>
Value element_of(const Items& items, Index index) {
    index += index < 0 ? std::ssize(items) : 0;
    return index >= 0 && index < std::ssize(items) ? Value(items[index]) : Value();
}

template <class Items>
Items sliced(const Items& items, Operand start, Operand stop, Operand step) {
    const Index size = std::ssize(items);
    const Index stride = step.is_none() ? 1 : std::clamp(step.integer(), -size - 1, size + 1);
    if (stride == 0) {
        throw bad_input("the step of a slice is zero");
    }
    const Index first = stride > 0 ? 0 : size - 1;
    const Index past = stride > 0 ? size : -1;
    const auto bound = [&](Operand given, Index fallback) {
        if (given.is_none()) {
            return fallback;
        }
        return std::clamp(given.integer() + (given.integer() < 0 ? size : 0), std::min(first, past),
                          std::max(first, past));
    };
    Items result;
    for (Index i = bound(start, first), end = bound(stop, past); stride > 0 ? i < end : i > end; i += stride) {
        result.push_back(items[i]);
    }
    return result;
}

} // namespace

Operator find_operator(std::string_view spelling) {
    static const std::map<std::string_view, Operator> operators{
        {"+", add},
        {"-", subtract},
        {"*", multiply},
        {"/", divide},
        {"//", floor_divide},
        {"%", modulo},
        {"~", [](Operand a, Operand b) -> Value { return to_string(a) + to_string(b); }},
        {"==", [](Operand a, Operand b) -> Value { return equal(a, b); }},
        {"!=", [](Operand a, Operand b) -> Value { return !equal(a, b); }},
        {"<", [](Operand a, Operand b) -> Value { return less(a, b); }},
        {">", [](Operand a, Operand b) -> Value { return less(b, a); }},
        {"<=", [](Operand a, Operand b) -> Value { return less(a, b) || equal(a, b); }},
        {">=", [](Operand a, Operand b) -> Value { return less(b, a) || equal(a, b); }},
        {"in", [](Operand a, Operand b) -> Value { return contains(b, a); }},
        {"not in", [](Operand a, Operand b) -> Value { return !contains(b, a); }}};
    const auto found = operators.find(spelling);
    return found == operators.end() ? nullptr : found->second;
}

bool equal(Operand a, Operand b) {
    spend(Allowance::step);
    if (a.is_text() && b.is_text()) {
        spend(std::min(std::ssize(a.text()), std::ssize(b.text())));
        return a.text() == b.text();
    }
    if (a.is_number() && b.is_number()) {
        return a.is_integer() && b.is_integer() ? a.integer() == b.integer() : a.number() == b.number();
    }
    if (a.is_sequence() && b.is(a.sequence().kind)) {
        return std::ranges::equal(a.sequence().items, b.sequence().items, equal);
    }
    if (a.is_dict() && b.is_dict()) {
        return equal_dicts(a.dict(), b.dict());
    }
    return (a.is_none() && b.is_none()) || (a.is_undefined() && b.is_undefined());
}

bool less(Operand a, Operand b) {
    spend(Allowance::step);
    if (a.is_text() && b.is_text()) {
        spend(std::min(std::ssize(a.text()), std::ssize(b.text())));
        return a.text() < b.text(); // UTF-8 sorts as its code points do.
    }
    require_numbers(a, b, "compare");
    return a.is_integer() && b.is_integer() ? a.integer() < b.integer() : a.number() < b.number();
}

bool contains(Operand container, Operand item) {
    if (container.is_text()) {
        return find_text(container.text(), item.text()) != std::string_view::npos;
    }
    if (container.is_dict()) {
        return item.is_text() && container.dict().find(item.text()) != nullptr;
    }
    return std::ranges::any_of(container.iterate()->items, [&](Operand other) { return equal(item, other); });
}

Value negate(Operand number) {
    return number.is_integer() ? multiply(number, Index{-1}) : Value(-number.number());
}

Value attribute_of(Operand object, Operand name) {
    const std::optional<Value> own = python_attribute(object, name);
    return own ? *own : item_of(object, name);
}

Value item_of(Operand object, Operand key) {
    require_subscriptable(object);
    if (key.is_text()) {
        const std::optional<Value> member = member_of(object, key);
        return member ? *member : python_attribute(object, key).value_or(Value::undefined(key));
    }
    if (key.is_integer() && object.is_text()) {
        return element_of(characters_of(object.text()), key.integer());
    }
    return key.is_integer() && object.is_sequence() ? element_of(object.sequence().items, key.integer()) : Value();
}

Value slice_of(Operand object, Operand start, Operand stop, Operand step) {
    require_subscriptable(object);
    if (object.is_text()) {
        std::string text;
        for (const std::string_view character : sliced(characters_of(object.text()), start, stop, step)) {
            text += character;
        }
        return text;
    }
    return {sliced(object.sequence().items, start, stop, step), object.sequence().kind};
}

} // namespace vernier::jinja
