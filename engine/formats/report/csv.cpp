#include "engine/formats/report/csv.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace vernier::report {
namespace {

std::string text_of(std::monostate /*empty*/) {
    return {};
}

std::string text_of(double number) {
    return std::isfinite(number) ? fmt::to_string(number) : "";
}

std::string text_of(Index number) {
    return fmt::to_string(number);
}

std::string text_of(bool truth) {
    return truth ? "true" : "false";
}

std::string text_of(const std::string& text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    const bool is_formula = first != std::string::npos && text.find_first_of("=+-@") == first;
    std::string quoted = is_formula ? "\"'" : "\"";
    for (const char c : text) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    // Some spreadsheets also split at a semicolon or a tab, after which a formula could start.
    return is_formula || text.find_first_of(",;\t\"\r\n") != std::string::npos ? quoted + '"' : text;
}

} // namespace

std::string csv_line(const std::vector<Cell>& cells) {
    std::vector<std::string> texts(cells.size());
    std::ranges::transform(cells, texts.begin(), [](const Cell& cell) {
        return std::visit([](const auto& value) { return text_of(value); }, cell);
    });
    return fmt::format("{}\r\n", fmt::join(texts, ","));
}

} // namespace vernier::report
