#pragma once

#include "engine/text/jinja/value.h"

namespace vernier::jinja {

using Operator = Value (*)(const Value&, const Value&);

/// By its spelling: "+", "<=", "not in". Null for one that is not supported.
Operator find_operator(std::string_view spelling);

bool equal(const Value& a, const Value& b);
bool less(const Value& a, const Value& b);
bool contains(const Value& container, const Value& item);
Value negate(const Value& number);

/// `object.name` and `object[key]`. Each falls back on the other, and then on something undefined.
Value attribute_of(const Value& object, const Value& name);
Value item_of(const Value& object, const Value& key);
/// Any of the bounds may be none.
Value slice_of(const Value& object, const Value& start, const Value& stop, const Value& step);

} // namespace vernier::jinja
