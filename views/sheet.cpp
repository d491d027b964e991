#include "views/sheet.h"

#include "engine/core/strings.h"
#include "views/plotting.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QScreen>
#include <QTextDocument>

namespace vernier::views {
namespace {

// In the screen's pixels, of which the PNG has twice as many.
constexpr int page_width = 1100;
constexpr int margin = 30;
constexpr int plot_height = 360;
constexpr int inner_width = page_width - 2 * margin;

QString element(const QString& tag, const QString& text) {
    return QStringLiteral("<%1>%2</%1>").arg(tag, text.toHtmlEscaped().replace('\n', "<br>"));
}

QString html_of(const QAbstractItemModel& table) {
    constexpr int most_rows = 20;
    QString html = "<table width='100%' border='1' cellpadding='3' style='border-collapse: collapse'><tr>";
    for (int column = 0; column < table.columnCount(); ++column) {
        html += element("th", table.headerData(column, Qt::Horizontal).toString());
    }
    for (int row = 0; row < std::min(most_rows, table.rowCount()); ++row) {
        html += "</tr><tr>";
        for (int column = 0; column < table.columnCount(); ++column) {
            html += element("td", table.index(row, column).data().toString());
        }
    }
    return html + "</tr></table>";
}

class Page {
public:
    explicit Page(const Sheet& sheet) : plots_(sheet.plots) {
        QString words = element("h2", sheet.title);
        for (const QString& paragraph : sheet.paragraphs) {
            words += element("p", paragraph);
        }
        above_.setHtml(words);
        below_.setHtml(sheet.table != nullptr && sheet.table->rowCount() > 0 ? html_of(*sheet.table) : QString());
        above_.setTextWidth(inner_width);
        below_.setTextWidth(inner_width);
    }

    [[nodiscard]] QSize size() const {
        return {page_width, 2 * margin + plot_height + qCeil(above_.size().height() + below_.size().height())};
    }

    void paint(QCPPainter& painter) const {
        painter.translate(margin, margin);
        paint(painter, above_);
        const int width = inner_width / std::max(1, static_cast<int>(plots_.size()));
        for (int i = 0; i < std::ssize(plots_); ++i) {
            painter.save();
            painter.translate(i * width, 0);
            plots_[i]->toPainter(&painter, width, plot_height);
            painter.restore();
        }
        painter.translate(0, plot_height);
        paint(painter, below_);
    }

private:
    /// In black, whatever the desktop's theme.
    static void paint(QPainter& painter, const QTextDocument& text) {
        QAbstractTextDocumentLayout::PaintContext context;
        context.palette.setColor(QPalette::Text, Qt::black);
        text.documentLayout()->draw(&painter, context);
        painter.translate(0, text.size().height());
    }

    std::vector<QCustomPlot*> plots_;
    QTextDocument above_;
    QTextDocument below_;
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

void save_sheet(const Sheet& sheet, const fs::path& path) {
    const Page page(sheet);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (extension_of(path) == ".pdf") {
        write_pdf(page, sheet.title, buffer);
    } else {
        write_png(page, buffer);
    }
    write_file(path, buffer.data().toStdString());
}

} // namespace vernier::views
