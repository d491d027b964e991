#include "views/roofline/sheet.h"

#include "engine/core/strings.h"
#include "views/colors.h"
#include "views/plot_style.h"
#include "views/plotting.h"
#include "views/qt_string.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QScreen>
#include <QTextDocument>

namespace vernier::views {
namespace {

// In the screen's pixels, of which the PNG has twice as many.
constexpr int page_width = 900;
constexpr int margin = 30;
constexpr int plot_height = 360;
constexpr int inner_width = page_width - 2 * margin;

QString element(const QString& tag, std::string_view text) {
    return QStringLiteral("<%1>%2</%1>").arg(tag, qt(text).toHtmlEscaped());
}

QString html_of(const report::Table& table) {
    constexpr Index most_rows = 30;
    QString html = "<table width='100%' border='1' cellpadding='3' style='border-collapse: collapse'>";
    const auto add_row = [&](const QString& tag, const std::vector<std::string>& cells) {
        html += "<tr>";
        for (const std::string& cell : cells) {
            html += element(tag, cell);
        }
        html += "</tr>";
    };
    if (!table.columns.empty()) {
        add_row("th", table.columns);
    }
    for (const auto& row : std::span(table.rows).first(std::min(most_rows, std::ssize(table.rows)))) {
        add_row("td", row);
    }
    const QString cut = QCoreApplication::translate("Sheet", "<p>These are the first %1 of %2 rows.</p>");
    return html + "</table>" + (std::ssize(table.rows) > most_rows ? cut.arg(most_rows).arg(table.rows.size()) : "");
}

void set_axis(QCPAxis& axis, const report::Axis& as) {
    using Scale = report::Axis::Scale;
    axis.setLabel(qt(as.label));
    if (as.scale == Scale::Log) {
        make_logarithmic(axis, 10);
    } else if (as.scale == Scale::Bytes) {
        make_bytes(axis);
    }
}

void add_series(QCustomPlot& plot, const report::Series& series) {
    using Style = report::Series::Style;
    QColor color = series_color(series.colour);
    auto* curve = new QCPCurve(plot.xAxis, plot.yAxis);
    curve->setName(qt(series.name));
    curve->setPen(QPen(color, 1.5, series.style == Style::Dashes ? Qt::DashLine : Qt::SolidLine));
    if (series.style == Style::Dots) {
        curve->setLineStyle(QCPCurve::lsNone);
        curve->setScatterStyle({QCPScatterStyle::ssDisc, 5});
    } else if (series.style == Style::Area) {
        color.setAlpha(90);
        curve->setBrush(color);
    }
    for (const auto [x, y] : series.points) {
        const bool has_place = std::isfinite(y) && (y > 0 || plot.yAxis->scaleType() == QCPAxis::stLinear);
        curve->addData(x, has_place ? y : qQNaN());
    }
    if (series.name.empty()) {
        curve->removeFromLegend();
    }
}

void paint_plot(QCPPainter& painter, const report::Plot& content) {
    QCustomPlot plot;
    set_axis(*plot.xAxis, content.x);
    set_axis(*plot.yAxis, content.y);
    for (const report::Series& series : content.series) {
        add_series(plot, series);
    }
    plot.rescaleAxes();
    for (QCPAxis* axis : {plot.xAxis, plot.yAxis}) {
        const QCPRange range = axis->range();
        const bool is_linear = axis->scaleType() == QCPAxis::stLinear;
        axis->scaleRange(1.08, is_linear ? range.center() : std::sqrt(range.lower * range.upper));
    }
    // Beside the plot, where it hides nothing.
    auto* side = new QCPLayoutGrid;
    plot.plotLayout()->addElement(0, 1, side);
    plot.plotLayout()->setColumnStretchFactor(1, 0.001);
    side->addElement(0, 0, plot.legend);
    side->addElement(1, 0, new QCPLayoutElement);
    side->setRowStretchFactor(0, 0.001);
    plot.legend->setBorderPen(Qt::NoPen);
    plot.legend->setVisible(true);
    plot.toPainter(&painter, inner_width, plot_height);
}

/// Runs of text, each with the plot that follows it. The last has none.
class Page {
public:
    explicit Page(const report::Document& document) {
        QString html = element("h1", document.title);
        for (const report::Section& section : document.sections) {
            html += element("h2", section.heading);
            for (const report::Block& block : section.blocks) {
                if (const auto* plot = std::get_if<report::Plot>(&block)) {
                    add(std::exchange(html, {}) + element("h4", plot->title), plot);
                } else if (const auto* paragraph = std::get_if<report::Paragraph>(&block)) {
                    html += element(paragraph->warns ? "h4" : "p", paragraph->text);
                } else {
                    html += html_of(std::get<report::Table>(block));
                }
            }
        }
        add(html, nullptr);
    }

    [[nodiscard]] QSize size() const { return {page_width, 2 * margin + height_}; }

    void paint(QCPPainter& painter) const {
        QAbstractTextDocumentLayout::PaintContext in_black; // Whatever the desktop's theme.
        in_black.palette.setColor(QPalette::Text, Qt::black);
        for (const Part& part : parts_) {
            painter.save();
            painter.translate(margin, margin + part.top);
            part.text->documentLayout()->draw(&painter, in_black);
            if (part.plot != nullptr) {
                painter.translate(0, part.text->size().height());
                paint_plot(painter, *part.plot);
            }
            painter.restore();
        }
    }

private:
    struct Part {
        int top;
        std::unique_ptr<QTextDocument> text;
        const report::Plot* plot;
    };

    void add(const QString& html, const report::Plot* plot) {
        QTextDocument& text = *parts_.emplace_back(Part{height_, std::make_unique<QTextDocument>(), plot}).text;
        text.setHtml(html);
        text.setTextWidth(inner_width);
        height_ += qCeil(text.size().height()) + (plot != nullptr ? plot_height : 0);
    }

    std::vector<Part> parts_;
    int height_ = 0;
};

void write_pdf(const Page& page, const QString& title, QIODevice& to) {
    QPdfWriter pdf(&to);
    pdf.setTitle(title);
    pdf.setResolution(qRound(QGuiApplication::primaryScreen()->logicalDotsPerInch())); // As the text was laid out.
    pdf.setPageSize(QPageSize(QSizeF(page.size()) / pdf.resolution(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    QCPPainter painter(&pdf);
    painter.setMode(QCPPainter::pmVectorized);
    page.paint(painter);
}

void write_png(const Page& page, QIODevice& to) {
    QImage image(2 * page.size(), QImage::Format_RGB32);
    image.fill(Qt::white);
    QCPPainter painter(&image);
    painter.scale(2, 2);
    page.paint(painter);
    painter.end();
    ensure(image.save(&to, "PNG"), "an image can be written to memory");
}

std::string extension_of(const fs::path& path) {
    return lowercase(path.extension().string());
}

} // namespace

bool is_for_sheet(const fs::path& path) {
    return extension_of(path) == ".pdf" || extension_of(path) == ".png";
}

void save_sheet(const report::Document& document, const fs::path& path) {
    const Page page(document);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (extension_of(path) == ".pdf") {
        write_pdf(page, qt(document.title), buffer);
    } else {
        write_png(page, buffer);
    }
    write_file(path, buffer.data().toStdString());
}

report::Table as_block(const QAbstractItemModel& model) {
    report::Table table;
    table.rows.resize(model.rowCount());
    for (int column = 0; column < model.columnCount(); ++column) {
        table.columns.push_back(model.headerData(column, Qt::Horizontal).toString().toStdString());
        for (int row = 0; row < model.rowCount(); ++row) {
            table.rows[row].push_back(model.index(row, column).data().toString().toStdString());
        }
    }
    return table;
}

report::Plot as_block(const QCustomPlot& plot) {
    using Style = report::Series::Style;
    report::Plot block{plot.accessibleName().toStdString(),
                       {plot.xAxis->label().toStdString(), report::Axis::Scale::Log},
                       {plot.yAxis->label().toStdString(), report::Axis::Scale::Log}};
    for (int i = 0; i < plot.graphCount(); ++i) {
        const QCPGraph& graph = *plot.graph(i);
        if (graph.dataCount() == 0 || graph.name().isEmpty()) {
            continue;
        }
        const Style line = graph.pen().style() != Qt::SolidLine ? Style::Dashes : Style::Line;
        report::Series& series = block.series.emplace_back(
            report::Series{graph.name().toStdString(), graph.lineStyle() == QCPGraph::lsNone ? Style::Dots : line,
                           block.series.size()});
        for (const QCPGraphData& point : *graph.data()) {
            series.points.push_back({point.key, point.value});
        }
    }
    return block;
}

} // namespace vernier::views
