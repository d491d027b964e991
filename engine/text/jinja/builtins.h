#pragma once

#include "engine/text/jinja/value.h"

#include <functional>

namespace vernier::jinja {

struct Arguments {
    Values positional;
    Dict named;
};

/// Puts each argument at its parameter's place. Throws an Error for one that has none.
std::vector<std::optional<Value>> match_arguments(Arguments arguments, const std::vector<std::string_view>& parameters);

/// A filter, test or method takes the value that it applies to as its first argument.
using Builtin = std::function<Value(Arguments)>;

enum class BuiltinKind : std::uint8_t { Filter, Test, Method, Function };

/// Null for one that is not supported.
const Builtin* find_builtin(BuiltinKind kind, std::string_view name);
/// Throws an Error that names one that is not supported.
const Builtin& require_builtin(BuiltinKind kind, std::string_view name);
/// "the filter 'trim'"
std::string describe_builtin(BuiltinKind kind, std::string_view name);

} // namespace vernier::jinja
