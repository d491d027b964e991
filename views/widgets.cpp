#include "views/widgets.h"

#include "engine/options/option_table.h"
#include "engine/results/failure.h"
#include "views/qt_string.h"
#include "views/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDir>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTableWidget>
#include <QTextDocument>
#include <QToolTip>
#include <QWheelEvent>

namespace vernier::views {

void Choice::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

Field::Field() {
    connect(this, &QLineEdit::editingFinished, this, [this] { setModified(false); });
}

bool Field::event(QEvent* event) {
    const auto* key = event->type() == QEvent::ShortcutOverride ? dynamic_cast<QKeyEvent*>(event) : nullptr;
    const bool is_history = key != nullptr && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo));
    return is_history && !isModified() ? false : QLineEdit::event(event);
}

void Field::finish_typing() {
    if (auto* field = dynamic_cast<Field*>(QApplication::focusWidget()); field != nullptr && field->isModified()) {
        Q_EMIT field->editingFinished();
    }
}

Line::Line(const char* role, Qt::TextElideMode mode) : mode_(mode) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QSize Line::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

void Line::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(rect(), static_cast<int>(alignment()),
                            fontMetrics().elidedText(text().section('\n', 0, 0), mode_, width()));
}

Tile::Tile(const QString& name, const QString& caption) : caption_(new Line("caption")), figure_(new Line("heading")) {
    setProperty("role", "card");
    figure_->setObjectName(name);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(space::wide - space::tight, space::usual, space::usual, space::usual);
    layout->setSpacing(0);
    layout->addWidget(caption_);
    layout->addWidget(figure_);
    set_caption(caption);
    set_figure({});
}

void Tile::set_figure(const QString& figure) {
    figure_->setText(figure.isEmpty() ? QStringLiteral("–") : figure);
}

QLabel* named_label(const QString& name, const char* role) {
    QLabel* label = plain_label({}, role);
    label->setObjectName(name);
    return label;
}

void show_text(QLabel& label, const QString& text) {
    label.setText(text);
    label.setHidden(text.isEmpty());
}

QVBoxLayout* page_layout(QWidget& page) {
    auto* layout = new QVBoxLayout(&page);
    layout->setContentsMargins(space::wide, space::wide - space::tight, space::wide, space::usual);
    layout->setSpacing(space::usual);
    return layout;
}

QHBoxLayout* row_of(const std::vector<QWidget*>& widgets) {
    auto* row = new QHBoxLayout;
    for (QWidget* widget : widgets) {
        row->addWidget(widget, 1);
    }
    return row;
}

QLabel* plain_label(const QString& text, const char* role) {
    auto* label = new QLabel(text);
    label->setProperty("role", role);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    return label;
}

QPushButton* add_button(QBoxLayout& layout, const QString& name, const QString& text,
                        const std::function<void()>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    QObject::connect(button, &QPushButton::clicked, button, action);
    layout.addWidget(button);
    return button;
}

QWidget* titled(const std::vector<QWidget*>& controls, QWidget* body) {
    auto* row = new QHBoxLayout;
    for (QWidget* control : controls) {
        row->addWidget(control);
    }
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->addLayout(row);
    layout->addWidget(body, 1);
    return holder;
}

QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, const QList<int>& sizes) {
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setHandleWidth(space::usual);
    splitter->setSizes(sizes);
    return splitter;
}

QScrollArea* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

void compact_rows(QTableView& table) {
    table.setTabKeyNavigation(false); // Or Tab would never leave it.
    const int height = table.fontMetrics().height() + 5;
    table.verticalHeader()->setMinimumSectionSize(height);
    table.verticalHeader()->setDefaultSectionSize(height);
}

void set_up_list(QTableView& table, const QString& name, const QString& accessible_name) {
    table.setObjectName(name);
    table.setAccessibleName(accessible_name);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setWordWrap(false);
    table.setShowGrid(false);
    table.horizontalHeader()->setHighlightSections(false);
    table.verticalHeader()->hide();
    compact_rows(table);
}

QTableWidget* read_only_table(const QString& name, const QString& accessible_name) {
    auto* table = new QTableWidget;
    set_up_list(*table, name, accessible_name);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->horizontalHeader()->setStretchLastSection(true);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    return table;
}

void when_chosen(QAbstractItemView& view, const std::function<void(const QModelIndex&)>& action) {
    QObject::connect(&view, &QAbstractItemView::clicked, &view, action);
    QObject::connect(view.selectionModel(), &QItemSelectionModel::currentChanged, &view,
                     [&view, action](const QModelIndex& index, const QModelIndex& before) {
                         // A view makes its first item current as it gets the focus, or after a reset.
                         if (index.isValid() && before.isValid() && view.hasFocus()) {
                             action(index);
                         }
                     });
}

void export_with(QWidget* parent, const QString& title, const QStringList& kinds,
                 const std::function<void(const std::string& path)>& write) {
    QFileDialog dialog(parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(kinds);
    const auto follow = [&dialog](const QString& kind) { dialog.setDefaultSuffix(kind.section('.', -1).chopped(1)); };
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, follow);
    follow(kinds.front());
    try {
        if (dialog.exec() == QDialog::Accepted) {
            write(dialog.selectedFiles().front().toStdString());
        }
    } catch (const std::exception& exception) {
        QMessageBox box(QMessageBox::Warning, title, qt(explain(exception).message), QMessageBox::Ok, parent);
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

void show_tip(QWidget& widget, QPointF global_position, const QString& text) {
    QToolTip::showText(global_position.toPoint(), text.isEmpty() ? text : Qt::convertFromPlainText(text), &widget);
}

QString option_tip(std::string_view key) {
    const OptionSpec& spec = option_spec(key);
    return QStringLiteral("%1\n%2").arg(qt(spec.flag()), qt(spec.help));
}

std::string typed_path(const QString& text) {
    const QString path = text.trimmed();
    return (path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path).toStdString();
}

} // namespace vernier::views
