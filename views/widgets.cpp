#include "views/widgets.h"

#include <QBoxLayout>
#include <QDir>
#include <QHeaderView>
#include <QPushButton>
#include <QTableView>
#include <QWheelEvent>

namespace vernier::views {

void Choice::wheelEvent(QWheelEvent* event) {
    event->ignore();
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
    const int height = table.fontMetrics().height() + 5;
    table.verticalHeader()->setMinimumSectionSize(height);
    table.verticalHeader()->setDefaultSectionSize(height);
}

std::string typed_path(const QString& text) {
    const QString path = text.trimmed();
    return (path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path).toStdString();
}

} // namespace vernier::views
