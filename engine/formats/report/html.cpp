#include "engine/formats/report/html.h"

#include "engine/formats/report/markup.h"
#include "engine/formats/report/svg.h"

#include <fmt/core.h>

namespace vernier::report {
namespace {

constexpr std::string_view head = R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 sans-serif; color: #222; background: white; max-width: 880px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc }
h1, p, td { overflow-wrap: break-word }
table { border-collapse: collapse; margin: 1em 0; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top; border-bottom: 1px solid #eee }
th[scope=row] { white-space: nowrap }
th[scope=row] + td { overflow-wrap: anywhere }
svg { display: block; max-width: 100%; margin: 1em 0; break-inside: avoid }
.warning { border-left: 4px solid #d55e00; background: #fdf3ec; padding: 0.5em 1em }
</style>
)";

std::string html_of(const Paragraph& paragraph) {
    return fmt::format("<p{}>{}</p>\n", paragraph.warns ? R"( class="warning")" : "", escaped(paragraph.text));
}

std::string html_of(const Table& table) {
    std::string html = "<table>\n";
    for (const std::string& column : table.columns) {
        html += fmt::format("{}<th>{}</th>{}", &column == &table.columns.front() ? "<thead><tr>" : "", escaped(column),
                            &column == &table.columns.back() ? "</tr></thead>\n" : "");
    }
    for (const std::vector<std::string>& row : table.rows) {
        html += "<tr>";
        for (const std::string& cell : row) {
            const bool is_name = table.columns.empty() && &cell == &row.front();
            html += is_name ? R"(<th scope="row">)" + escaped(cell) + "</th>" : "<td>" + escaped(cell) + "</td>";
        }
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

std::string html_of(const Plot& plot) {
    return svg_of(plot);
}

} // namespace

std::string html_of(const Document& document) {
    std::string html = fmt::format("<!DOCTYPE html>\n{0}<title>{1}</title>\n</head>\n<body>\n<h1>{1}</h1>\n", head,
                                   escaped(document.title));
    for (const Section& section : document.sections) {
        html += fmt::format("<h2>{}</h2>\n", escaped(section.heading));
        for (const Block& block : section.blocks) {
            html += std::visit([](const auto& each) { return html_of(each); }, block);
        }
    }
    return html + "</body>\n</html>\n";
}

} // namespace vernier::report
