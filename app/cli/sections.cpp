#include "app/cli/sections.h"

#include <fmt/core.h>

#include <algorithm>

namespace vernier::cli {
namespace {

std::string text_of(const report::Table& table) {
    std::vector<std::string> lines(table.rows.size() + 1);
    for (const std::size_t column : table.filled_columns()) {
        std::size_t width = table.columns[column].size();
        for (const std::vector<std::string>& row : table.rows) {
            width = std::max(width, row[column].size());
        }
        const bool to_the_right = table.holds_numbers(column);
        for (std::size_t line = 0; line < lines.size(); ++line) {
            const std::string& cell = line == 0 ? table.columns[column] : table.rows[line - 1][column];
            lines[line] += to_the_right ? fmt::format("{:>{}}  ", cell, width) : fmt::format("{:<{}}  ", cell, width);
        }
    }
    std::string text;
    for (const std::string& line : lines) {
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

} // namespace

std::string text_of(const report::Section& section) {
    std::string text;
    for (const report::Block& block : section.blocks) {
        if (const auto* paragraph = std::get_if<report::Paragraph>(&block)) {
            text += paragraph->text + '\n';
        } else if (const auto* table = std::get_if<report::Table>(&block)) {
            text += '\n' + text_of(*table);
        }
    }
    return text;
}

} // namespace vernier::cli
