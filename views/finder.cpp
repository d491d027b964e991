#include "views/finder.h"

#include "views/document/focus.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QSet>
#include <QStringListModel>

namespace vernier::views {

Finder::Finder(Focus& focus, QWidget* parent) : QLineEdit(parent), focus_(&focus), names_(new QStringListModel(this)) {
    setObjectName("finder");
    setPlaceholderText(tr("Find a tensor"));
    setAccessibleName(tr("Find a tensor or a module"));
    auto* completer = new QCompleter(names_, this);
    completer->setFilterMode(Qt::MatchContains);
    completer->setCaseSensitivity(Qt::CaseInsensitive);
    completer->setMaxVisibleItems(15);
    completer->popup()->setTextElideMode(Qt::ElideLeft);
    setCompleter(completer);
    connect(completer, qOverload<const QString&>(&QCompleter::activated), this, [this](const QString& name) {
        find(name);
        Q_EMIT found();
    });
    connect(this, &QLineEdit::returnPressed, this, [this] {
        if (find(text().trimmed())) {
            Q_EMIT found();
        } else {
            show_tip(*this, mapToGlobal(rect().bottomLeft()), tr("Nothing in the plan has such a name."));
        }
    });
}

void Finder::list_names() {
    QStringList modules;
    QStringList tensors;
    QSet<QString> known;
    const std::vector<Value> none;
    for (const Value& value : focus_->plan() ? focus_->plan()->graph.values() : none) {
        const QStringList parts = qt(value.origin.module).split('.', Qt::SkipEmptyParts);
        for (qsizetype count = 1; count <= parts.size(); ++count) {
            if (const QString module = parts.first(count).join('.'); !known.contains(module)) {
                modules << *known.insert(module);
            }
        }
        tensors << qt(value.name);
    }
    modules_ = modules.size();
    if (const QStringList all = modules + tensors; all != names_->stringList()) {
        names_->setStringList(all);
    }
}

void Finder::focusInEvent(QFocusEvent* event) {
    list_names();
    QLineEdit::focusInEvent(event);
}

bool Finder::find(const QString& text) {
    list_names();
    const QStringList names = names_->stringList();
    const auto contains_it = [&](const QString& name) { return name.contains(text, Qt::CaseInsensitive); };
    auto match = std::ranges::find(names, text);
    if (match == names.end()) {
        match = std::ranges::find_if(names, contains_it);
    }
    if (match == names.end() || text.isEmpty()) {
        return false;
    }
    if (match - names.begin() < modules_) {
        focus_->pick_module(match->toStdString());
    } else {
        focus_->pick_tensor(match->toStdString());
    }
    return true;
}

} // namespace vernier::views
