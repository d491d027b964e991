#pragma once

#include "engine/core/index.h"

#include <string>
#include <variant>
#include <vector>

namespace vernier::report {

/// Empty, or a value. A number that is not finite is written as empty.
using Cell = std::variant<std::monostate, std::string, double, Index, bool>;

/// As in RFC 4180, with its line end. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_line(const std::vector<Cell>& cells);

} // namespace vernier::report
