#include "engine/formats/report/document.h"

#include <algorithm>

namespace vernier::report {

std::vector<std::size_t> Table::filled_columns() const {
    std::vector<std::size_t> filled;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (std::ranges::any_of(rows, [=](const auto& row) { return !row[column].empty(); })) {
            filled.push_back(column);
        }
    }
    return filled;
}

bool Table::holds_numbers(std::size_t column) const {
    return std::ranges::all_of(
        rows, [=](const auto& row) { return row[column].empty() || row[column].find_first_of("+-0123456789") == 0; });
}

} // namespace vernier::report
