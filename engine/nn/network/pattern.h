#pragma once

// The notation of shapes and of einsum, parsed.

#include "engine/core/index.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vernier::network {

/// A shape's three rows of axes, in the order in which they lie in memory. It is written "batch | input -> output".
enum RowKind : std::uint8_t { Batch, Output, Input };
inline constexpr std::array all_rows{Batch, Output, Input};
inline constexpr std::array<std::string_view, 3> row_names{"batch", "output", "input"};

template <class T>
using PerRow = std::array<T, all_rows.size()>;

/// What stands between two commas.
struct Item {
    enum class Kind : std::uint8_t {
        Axes,  ///< "..." or "..name..": any number of axes.
        Axis,  ///< "?", "name" or "name=8".
        Index, ///< "8", or "2*h + k - 1". In a shape, a lone number is a size.
    };

    struct Term {
        std::string name;
        Index times = 1;
    };

    Kind kind = Kind::Axis;
    std::string name; ///< "..." has that of its row.
    std::optional<Index> size;
    std::vector<Term> terms;
    Index offset = 0;
};

struct Pattern {
    PerRow<std::vector<Item>> rows;
    bool has_batch = false; ///< Whether it has the bar.
};

/// "a ; b => result where k = 2"
struct Spec {
    std::vector<Pattern> operands;
    Pattern result;
    std::map<std::string, Index> sizes;
};

// Each throws an Error that gives the column and the cause.
Pattern parse_shape(std::string_view text);
Spec parse_spec(std::string_view text);

} // namespace vernier::network
