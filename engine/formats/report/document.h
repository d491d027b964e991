#pragma once

// What a report says, apart from how it is drawn. Every text in it is plain: a renderer escapes it.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace vernier::report {

struct Point {
    double x = 0;
    double y = 0;
};

struct Series {
    enum class Style : std::uint8_t {
        Line,
        Dashes,
        Dots,
        Area, ///< The points are its outline.
    };

    std::string name; ///< For the legend, which leaves out one that has none.
    Style style = Style::Line;
    std::size_t colour = 0; ///< Series of one number have one colour.
    /// A line breaks at a point that is not finite, or not above zero on a logarithmic axis.
    std::vector<Point> points;
};

struct Axis {
    enum class Scale : std::uint8_t {
        Linear,
        Whole, ///< Linear, with marks at whole numbers.
        Log,
        Bytes, ///< Logarithmic, with marks like "4 MiB".
    };

    std::string label; ///< With its unit.
    Scale scale = Scale::Linear;
};

struct Plot {
    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series;
};

struct Table {
    std::vector<std::string> columns; ///< None if each row is a name and its value.
    std::vector<std::vector<std::string>> rows;

    /// Those of `columns` that are not empty in every row.
    [[nodiscard]] std::vector<std::size_t> filled_columns() const;
    /// Whether each of its cells starts like a number, and so is best set to the right.
    [[nodiscard]] bool holds_numbers(std::size_t column) const;
};

struct Paragraph {
    std::string text;
    bool warns = false;
};

using Block = std::variant<Paragraph, Table, Plot>;

struct Section {
    std::string heading;
    std::vector<Block> blocks;
};

struct Document {
    std::string title;
    std::vector<Section> sections;
};

} // namespace vernier::report
