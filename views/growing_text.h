#pragma once

#include <QPlainTextEdit>

namespace vernier::views {

/// Shows what a model writes, as it comes.
class GrowingText : public QPlainTextEdit {
public:
    GrowingText(const QString& name, const QString& title);

    /// The view follows the text, unless the user has scrolled away from its end.
    void add(const QString& text);
};

} // namespace vernier::views
