#pragma once

#include "engine/io/json.h"

#include <optional>

namespace vernier {

/// `Value` is a parameter only so that this header needs no definition of Json.
template <class T, class Value = Json>
Value or_null(const std::optional<T>& value) {
    return value ? Value(*value) : Value();
}

} // namespace vernier
