#pragma once

#include <QLineEdit>

class QStringListModel;

namespace vernier::views {

class Focus;

/// Finds a tensor or a module by any part of its name, and picks it.
class Finder : public QLineEdit {
    Q_OBJECT

public:
    explicit Finder(Focus& focus, QWidget* parent = nullptr);

    /// Picks what has this very name, or else the first that contains it. Returns whether there is one.
    bool find(const QString& text);

Q_SIGNALS:
    /// By what the user typed.
    void found();

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    /// A large model has some ten thousand names, so they are listed only when they are needed.
    void list_names();

    Focus* focus_;
    QStringListModel* names_; ///< The modules, and then the tensors.
    qsizetype modules_ = 0;   ///< How many of the names are modules.
};

} // namespace vernier::views
