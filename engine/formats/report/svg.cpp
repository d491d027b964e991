#include "engine/formats/report/svg.h"

#include "engine/formats/report/markup.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace vernier::report {
namespace {

/// Lays an axis out over some values.
class Ruler {
public:
    struct Mark {
        double place; ///< From 0 to 1.
        std::string label;
    };

    /// It passes over values that it cannot show.
    Ruler(Axis::Scale scale, const std::vector<double>& values);

    [[nodiscard]] static bool shows(Axis::Scale scale, double value);
    /// From 0 to 1.
    [[nodiscard]] double place(double value) const;
    /// At round numbers.
    [[nodiscard]] std::vector<Mark> marks() const;

private:
    [[nodiscard]] double stretched(double value) const;
    [[nodiscard]] std::string label_at(double position) const;

    Axis::Scale scale_;
    // These three are logarithms, on such an axis.
    double low_ = 0;
    double high_ = 1;
    double step_ = 1;
};

using enum Axis::Scale;

constexpr double most_steps = 8;

/// The first of 1, 2 and 5 times a power of ten that is no less.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

Ruler::Ruler(Axis::Scale scale, const std::vector<double>& values) : scale_(scale) {
    std::vector<double> positions;
    for (const double value : values) {
        if (shows(scale, value)) {
            positions.push_back(stretched(value));
        }
    }
    if (!positions.empty()) {
        low_ = std::ranges::min(positions);
        high_ = std::ranges::max(positions);
    }
    if (high_ - low_ <= 1e-4 * std::abs(high_)) { // Labels could not tell such values apart.
        const double margin = scale == Linear && high_ != 0 ? std::abs(high_) / 10 : 1;
        low_ -= margin;
        high_ += margin;
    }
    step_ = std::max(round_step((high_ - low_) / most_steps), scale == Linear ? 0.0 : 1.0);
    if (scale == Bytes) {
        step_ = 2 * std::ceil((high_ - low_) / 24);
    } else {
        low_ = step_ * std::floor(low_ / step_);
        high_ = step_ * std::ceil(high_ / step_);
    }
}

bool Ruler::shows(Axis::Scale scale, double value) {
    constexpr double extreme = 1e150; // Beyond it, differences and steps could overflow or vanish.
    const double size = std::abs(value);
    const bool is_ordinary = size < extreme && size > 1 / extreme;
    return scale == Log || scale == Bytes ? is_ordinary && value > 0 : is_ordinary || value == 0;
}

double Ruler::place(double value) const {
    return (stretched(value) - low_) / (high_ - low_);
}

std::vector<Ruler::Mark> Ruler::marks() const {
    constexpr double slack = 1e-6;
    std::vector<Mark> marks;
    for (long i = std::lround(std::ceil(low_ / step_ - slack)); static_cast<double>(i) <= high_ / step_ + slack; ++i) {
        const double position = static_cast<double>(i) * step_;
        marks.push_back({(position - low_) / (high_ - low_), label_at(position)});
    }
    if (scale_ == Log && high_ - low_ <= 2) {
        for (const Mark& decade : std::vector(marks.begin(), marks.end() - 1)) {
            for (const double digit : {2.0, 5.0}) {
                const double place = decade.place + std::log10(digit) / (high_ - low_);
                marks.push_back({place, label_at(low_ + place * (high_ - low_))});
            }
        }
    }
    return marks;
}

double Ruler::stretched(double value) const {
    return scale_ == Log ? std::log10(value) : scale_ == Bytes ? std::log2(value) : value;
}

std::string Ruler::label_at(double position) const {
    if (scale_ == Bytes) {
        constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
        const double unit = std::clamp(std::floor(position / 10), 0.0, 4.0);
        return fmt::format("{:g} {}", std::exp2(position - 10 * unit), units.at(static_cast<std::size_t>(unit)));
    }
    return fmt::format("{:.7g}", scale_ == Log ? std::pow(10, position) : position);
}

using Style = Series::Style;

// In pixels. The legend goes below the plot.
constexpr double width = 880;
constexpr double left = 84;
constexpr double right = width - 28;
constexpr double top = 36;
constexpr double bottom = 326;
constexpr double legend_top = bottom + 66;
constexpr double legend_line = 20;
constexpr std::size_t legend_columns = 2;

/// Okabe and Ito's, which stay apart for the colour-blind, and then grey.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#888888"};

Ruler ruler_for(const Plot& plot, const Axis& axis, double Point::* coordinate) {
    std::vector<double> values;
    for (const Series& series : plot.series) {
        for (const Point& point : series.points) {
            values.push_back(point.*coordinate);
        }
    }
    return {axis.scale, values};
}

std::string text_at(Point at, std::string_view anchor, std::string_view text, std::string_view attributes = "") {
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", at.x, at.y, anchor,
                       attributes, escaped(text));
}

std::string outline_of(const std::vector<Point>& pixels) {
    std::string outline;
    for (const auto& [x, y] : pixels) {
        outline += fmt::format("{}{:.1f},{:.1f}", outline.empty() ? "" : " ", x, y);
    }
    return outline;
}

/// An unbroken part of a series. A line of one point is a dot.
std::string shape_of(const Series& series, const std::vector<Point>& pixels) {
    const char* colour = colours.at(series.colour % colours.size());
    if (series.style == Style::Area) {
        return fmt::format("<polygon points=\"{}\" fill=\"{}\" fill-opacity=\"0.2\"/>\n", outline_of(pixels), colour);
    }
    if (series.style != Style::Dots && pixels.size() > 1) {
        return fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"1.5\" "
                           "stroke-linejoin=\"round\"{}/>\n",
                           outline_of(pixels), colour,
                           series.style == Style::Dashes ? R"( stroke-dasharray="6 4")" : "");
    }
    std::string dots;
    for (const auto& [x, y] : pixels) {
        dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", x, y);
    }
    return fmt::format("<g fill=\"{}\">{}</g>\n", colour, dots);
}

/// What stands for a series in the legend.
std::vector<Point> sample_of(Style style, Point at) {
    const auto [x, y] = at;
    if (style == Style::Area) {
        return {{x, y - 5}, {x + 26, y - 5}, {x + 26, y + 5}, {x, y + 5}};
    }
    return style == Style::Dots ? std::vector<Point>{{x + 13, y}} : std::vector<Point>{{x, y}, {x + 26, y}};
}

class Drawing {
public:
    explicit Drawing(const Plot& plot)
        : plot_(&plot), x_(ruler_for(plot, plot.x, &Point::x)), y_(ruler_for(plot, plot.y, &Point::y)) {}

    std::string svg() {
        body_ = text_at({left, top - 14}, "start", plot_->title, R"( font-size="15" font-weight="bold")");
        draw_axes();
        for (const Series& series : plot_->series) {
            draw(series);
        }
        const double height = draw_legend();
        return fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
                           "{1}\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222222\" role=\"img\">\n"
                           "<title>{2}</title>\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n{3}</svg>\n",
                           width, height, escaped(plot_->title), body_);
    }

private:
    static Point pixel(double across, double up) {
        return {left + across * (right - left), bottom - up * (bottom - top)};
    }

    void rule(const std::vector<Point>& pixels, std::string_view colour) {
        body_ += fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\"/>\n", outline_of(pixels), colour);
    }

    void draw_axes() {
        constexpr std::string_view faint = "#e4e4e4";
        for (const auto& [place, label] : x_.marks()) {
            rule({pixel(place, 0), pixel(place, 1)}, faint);
            body_ += text_at({pixel(place, 0).x, bottom + 18}, "middle", label);
        }
        for (const auto& [place, label] : y_.marks()) {
            rule({pixel(0, place), pixel(1, place)}, faint);
            body_ += text_at({left - 8, pixel(0, place).y + 4}, "end", label);
        }
        rule({pixel(0, 1), pixel(0, 0), pixel(1, 0)}, "#666666");
        const Point middle = pixel(0.5, 0.5);
        body_ += text_at({middle.x, bottom + 40}, "middle", plot_->x.label);
        body_ += text_at({-middle.y, 16}, "middle", plot_->y.label, " transform=\"rotate(-90)\"");
    }

    void draw(const Series& series) {
        std::vector<Point> pixels;
        const auto finish = [&] {
            body_ += pixels.empty() ? "" : shape_of(series, pixels);
            pixels.clear();
        };
        for (const auto& [x, y] : series.points) {
            if (Ruler::shows(plot_->x.scale, x) && Ruler::shows(plot_->y.scale, y)) {
                pixels.push_back(pixel(x_.place(x), y_.place(y)));
            } else if (series.style != Style::Area) {
                finish();
            }
        }
        finish();
    }

    /// Returns where it ends.
    double draw_legend() {
        std::size_t entries = 0;
        Point at{left, legend_top - legend_line};
        for (const Series& series : plot_->series) {
            if (!series.name.empty()) {
                const bool starts_line = entries++ % legend_columns == 0;
                at =
                    starts_line ? Point{left, at.y + legend_line} : Point{at.x + (right - left) / legend_columns, at.y};
                body_ += shape_of(series, sample_of(series.style, at));
                body_ += text_at({at.x + 34, at.y + 4}, "start", series.name);
            }
        }
        return at.y + legend_line;
    }

    const Plot* plot_;
    Ruler x_;
    Ruler y_;
    std::string body_;
};

} // namespace

std::string svg_of(const Plot& plot) {
    return Drawing(plot).svg();
}

} // namespace vernier::report
