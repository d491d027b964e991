#include "views/widgets.h"

#include "engine/jobs/failure.h"

#include <QBoxLayout>
#include <QDir>
#include <QFileDialog>
#include <QHeaderView>
#include <QMessageBox>
#include <QPushButton>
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

void compact_rows(QTableView& table) {
    table.setTabKeyNavigation(false); // Or Tab would never leave it.
    const int height = table.fontMetrics().height() + 5;
    table.verticalHeader()->setMinimumSectionSize(height);
    table.verticalHeader()->setDefaultSectionSize(height);
}

QTableWidget* read_only_table(const QString& name, const QString& accessible_name) {
    auto* table = new QTableWidget;
    table->setObjectName(name);
    table->setAccessibleName(accessible_name);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setWordWrap(false);
    table->verticalHeader()->hide();
    table->horizontalHeader()->setStretchLastSection(true);
    compact_rows(*table);
    return table;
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
        QMessageBox box(QMessageBox::Warning, title, QString::fromStdString(explain(exception).message),
                        QMessageBox::Ok, parent);
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

void show_tip(QWidget& widget, QPointF global_position, const QString& text) {
    QToolTip::showText(global_position.toPoint(), text.isEmpty() ? text : Qt::convertFromPlainText(text), &widget);
}

bool is_a_drag(QPointF pressed_at, QPointF now) {
    return (now - pressed_at).manhattanLength() > 3;
}

std::optional<KeyMove> key_move(const QKeyEvent& event) {
    constexpr double pan = 0.1;
    constexpr double zoom = 1.25;
    const std::map<int, KeyMove> moves{{Qt::Key_Left, {{-pan, 0}}},    {Qt::Key_Right, {{pan, 0}}},
                                       {Qt::Key_Up, {{0, -pan}}},      {Qt::Key_Down, {{0, pan}}},
                                       {Qt::Key_Plus, {{}, zoom}},     {Qt::Key_Equal, {{}, zoom}},
                                       {Qt::Key_Minus, {{}, 1 / zoom}}};
    return moves.contains(event.key()) ? std::optional(moves.at(event.key())) : std::nullopt;
}

std::string typed_path(const QString& text) {
    const QString path = text.trimmed();
    return (path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path).toStdString();
}

} // namespace vernier::views
