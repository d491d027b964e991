#include "views/plot.h"

#include "engine/core/strings.h"
#include "engine/formats/report/csv.h"
#include "views/gestures.h"
#include "views/plot_style.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QSvgGenerator>

namespace vernier::views {
namespace {

constexpr double reach = 12; ///< In pixels.

struct Point {
    QCPAbstractPlottable* series = nullptr;
    int index = 0;
    double distance = reach;
};

void find_nearer(QCPAbstractPlottable& series, QPointF pixel, Point& nearest) {
    const QCPPlottableInterface1D* points = series.interface1D();
    if (points == nullptr || !series.visible()) {
        return;
    }
    const int end = points->findEnd(series.keyAxis()->pixelToCoord(pixel.x() + reach));
    for (int i = points->findBegin(series.keyAxis()->pixelToCoord(pixel.x() - reach)); i < end; ++i) {
        const double distance = QLineF(pixel, points->dataPixelPosition(i)).length();
        nearest = distance < nearest.distance ? Point{&series, i, distance} : nearest;
    }
}

QString reading(const QCPAxis& axis, double value) {
    const auto names = axis.ticker().dynamicCast<QCPAxisTickerText>();
    const QString number = QString::number(value, 'g', value == std::round(value) ? 15 : 5);
    return axis.label() + ": " + (names ? names->ticks().value(value, number) : number);
}

} // namespace

Plot::Plot(QWidget* parent) : QCustomPlot(parent), menu_(new QMenu(this)), menu_button_(new QToolButton(this)) {
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    setPlottingHint(QCP::phFastPolylines);
    setNoAntialiasingOnDrag(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(160, 110);
    move_legend_below();
    build_menu();
    apply_palette(*this);
}

void Plot::move_legend_below() {
    constexpr double least_room = 0.001;
    legend->setFont(small_font(font()));
    legend->setRowSpacing(-3);
    legend->setIconSize(20, 16);
    legend->setMargins({space::wide, 0, 0, space::tight});
    legend->setFillOrder(QCPLegend::foColumnsFirst);
    auto* below = new QCPLayoutGrid;
    plotLayout()->addElement(1, 0, below);
    plotLayout()->setRowStretchFactor(1, least_room);
    plotLayout()->setRowSpacing(0);
    below->addElement(0, 0, legend);
    below->addElement(0, 1, new QCPLayoutElement(this));
    below->setColumnStretchFactor(0, least_room);
    setAutoAddPlottableToLegend(false);
    connect(this, &QCustomPlot::beforeReplot, this, &Plot::fill_legend);
}

void Plot::fill_legend() {
    if (legend == nullptr || !legend->visible()) {
        return;
    }
    QList<QCPAbstractPlottable*> listed;
    int widest = 0;
    for (QCPAbstractPlottable* series : mPlottables) {
        if (series->visible() && !series->name().isEmpty() && series->interface1D()->dataCount() > 0) {
            listed << series;
            widest = std::max(widest, QFontMetrics(legend->font()).horizontalAdvance(series->name()));
        }
    }
    legend->clearItems();
    legend->setWrap(std::max((width() - space::wide) / (widest + legend->iconSize().width() + space::wide), 1));
    for (QCPAbstractPlottable* series : listed) {
        series->addToLegend();
    }
}

void Plot::build_menu() {
    const auto add = [this](const char* name, const QString& text, const QKeySequence& keys, auto action) {
        QAction* added = menu_->addAction(text, keys, this, action);
        added->setObjectName(name);
        added->setShortcutContext(Qt::WidgetShortcut);
        addAction(added);
        return added;
    };
    add("show_all", tr("Show all"), Qt::Key_Home, [this] { show_all(); });
    QAction* logarithmic = add("logarithmic", tr("Logarithmic scale"), Qt::Key_L, [this] {
        if (yAxis != nullptr) {
            set_logarithmic(yAxis->scaleType() == QCPAxis::stLinear);
        }
    });
    logarithmic->setCheckable(true);
    connect(menu_, &QMenu::aboutToShow, this, [this, logarithmic] {
        logarithmic->setVisible(yAxis != nullptr);
        logarithmic->setChecked(yAxis != nullptr && yAxis->scaleType() == QCPAxis::stLogarithmic);
    });
    menu_->addSeparator();
    add("copy_picture", tr("Copy the picture"), QKeySequence::Copy,
        [this] { QGuiApplication::clipboard()->setPixmap(toPixmap(0, 0, 2)); });
    add("copy_data", tr("Copy the data"), QKeySequence(Qt::CTRL | Qt::ALT | Qt::Key_C),
        [this] { QGuiApplication::clipboard()->setText(qt(csv())); });
    add("export_plot", tr("Export…"), QKeySequence(Qt::CTRL | Qt::Key_E), [this] { ask_where_to_save(); });

    menu_button_->setText(QStringLiteral("⋮"));
    menu_button_->setAccessibleName(tr("The plot's menu"));
    menu_button_->setToolTip(menu_button_->accessibleName());
    menu_button_->setAutoRaise(true);
    menu_button_->setFixedSize(fontMetrics().height(), fontMetrics().height() + 4);
    connect(menu_button_, &QToolButton::clicked, this,
            [this] { menu_->popup(menu_button_->mapToGlobal(menu_button_->rect().bottomLeft())); });
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(this, &QWidget::customContextMenuRequested, this, [this](QPoint at) { menu_->popup(mapToGlobal(at)); });
}

QString Plot::describe_at(QPointF pixel) const {
    Point nearest;
    for (QCPAbstractPlottable* series : mPlottables) {
        find_nearer(*series, pixel, nearest);
    }
    if (nearest.series == nullptr) {
        return {};
    }
    const QCPPlottableInterface1D& points = *nearest.series->interface1D();
    return QStringList{nearest.series->name(), reading(*nearest.series->keyAxis(), points.dataMainKey(nearest.index)),
                       reading(*nearest.series->valueAxis(), points.dataMainValue(nearest.index))}
        .join('\n')
        .trimmed();
}

std::string Plot::csv() const {
    std::string text =
        report::csv_line({tr("series").toStdString(), xAxis->label().toStdString(), yAxis->label().toStdString()});
    for (QCPAbstractPlottable* series : mPlottables) {
        const std::string name = series->name().toStdString();
        const QCPPlottableInterface1D* points = name.empty() ? nullptr : series->interface1D();
        for (int i = 0; points != nullptr && i < points->dataCount(); ++i) {
            text += report::csv_line({name, points->dataMainKey(i), points->dataMainValue(i)});
        }
    }
    return text;
}

void Plot::save(const fs::path& path) {
    const std::string extension = lowercase(path.extension().string());
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    const auto draw_on = [this](QPaintDevice& device) {
        QCPPainter painter(&device);
        painter.setMode(QCPPainter::pmVectorized);
        toPainter(&painter, width(), height());
    };
    if (extension == ".csv") {
        buffer.write(QByteArray::fromStdString(csv()));
    } else if (extension == ".png") {
        toPixmap(0, 0, 2).save(&buffer, "PNG");
    } else if (extension == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setViewBox(rect());
        svg.setResolution(logicalDpiX());
        draw_on(svg);
    } else if (extension == ".pdf") {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(logicalDpiX());
        pdf.setPageSize(QPageSize(QSizeF(size()) / logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        draw_on(pdf);
    } else {
        throw bad_input("{}: {}", path.string(), tr("the name must end in .png, .svg, .pdf or .csv").toStdString());
    }
    write_file(path, buffer.data().toStdString());
}

void Plot::ask_where_to_save() {
    export_with(this, tr("Export the plot"), {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)", "CSV (*.csv)"},
                [this](const std::string& path) { save(path); });
}

QList<QCPAxis*> Plot::visible_axes() const {
    QList<QCPAxis*> axes;
    for (const QCPAxisRect* rect : axisRects()) {
        axes << rect->axis(QCPAxis::atBottom) << rect->axis(QCPAxis::atLeft);
    }
    return axes;
}

void Plot::settle() {
    is_moved_ = false;
    whole_.clear();
    for (QCPAxis* axis : visible_axes()) {
        whole_.emplace_back(axis, axis->range());
    }
    replot();
}

void Plot::show_all() {
    for (const auto& [axis, range] : whole_) {
        if (axis != nullptr) {
            axis->setRange(range);
        }
    }
    settle();
}

void Plot::set_logarithmic(bool on) {
    const QSharedPointer<QCPAxisTicker> earlier = std::exchange(other_ticker_, yAxis->ticker());
    yAxis->setScaleType(on ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    if (earlier) {
        yAxis->setTicker(earlier);
    } else if (on) {
        make_logarithmic(*yAxis, 10);
    } else {
        yAxis->setTicker(QSharedPointer<QCPAxisTicker>::create());
    }
    show_all();
    yAxis->rescale();
    yAxis->scaleRange(1.1, yAxis->pixelToCoord(axisRect()->center().y()));
    settle();
}

void Plot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        apply_palette(*this);
        replot(rpQueuedReplot);
    }
    QCustomPlot::changeEvent(event);
}

void Plot::resizeEvent(QResizeEvent* event) {
    menu_button_->move(width() - menu_button_->width(), 0);
    QCustomPlot::resizeEvent(event);
}

void Plot::keyPressEvent(QKeyEvent* event) {
    const std::optional<KeyMove> move = key_move(*event);
    if (!move) {
        QCustomPlot::keyPressEvent(event);
        return;
    }
    is_moved_ = true;
    for (QCPAxis* axis : visible_axes()) {
        const QRectF area = axis->axisRect()->rect();
        const bool is_across = axis->orientation() == Qt::Horizontal;
        const double middle = is_across ? area.center().x() + move->pan.x() * area.width()
                                        : area.center().y() + move->pan.y() * area.height();
        const double half = (is_across ? area.width() : area.height()) / 2 / move->zoom;
        axis->setRange(axis->pixelToCoord(middle - half), axis->pixelToCoord(middle + half));
    }
    replot();
}

void Plot::mousePressEvent(QMouseEvent* event) {
    pressed_at_ = event->position();
    QCustomPlot::mousePressEvent(event);
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() == Qt::NoButton) {
        show_tip(*this, event->globalPosition(), describe_at(event->position()));
    } else if (is_a_drag(pressed_at_, event->position())) {
        is_moved_ = true;
    }
    QCustomPlot::mouseMoveEvent(event);
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
    QCustomPlot::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && !is_a_drag(pressed_at_, event->position())) {
        Q_EMIT clicked(event->position());
    }
}

void Plot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    show_all();
}

void Plot::wheelEvent(QWheelEvent* event) {
    is_moved_ = true;
    QCustomPlot::wheelEvent(event);
}

} // namespace vernier::views
