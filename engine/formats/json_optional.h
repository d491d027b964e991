#pragma once

#include "engine/formats/json.h"

#include <optional>
#include <vector>

namespace vernier {

/// `Value` is a parameter only so that this header needs no definition of Json.
template <class T, class Value = Json>
Value or_null(const std::optional<T>& value) {
    return value ? Value(*value) : Value();
}

template <class Item, class Value = Json>
Value array_of(const std::vector<Item>& items, Json (*json_of)(const Item&)) {
    Value array = Value::array();
    for (const Item& item : items) {
        array.push_back(json_of(item));
    }
    return array;
}

} // namespace vernier
