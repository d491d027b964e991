#pragma once

#include <QCoreApplication>

class QWidget;

namespace vernier::views {

class Document;

/// Editors of the document's options.
class OptionField {
    Q_DECLARE_TR_FUNCTIONS(OptionField)

public:
    /// It follows the option, and while that is not set shows what a run would choose. Its name is the key's, after the
    /// prefix.
    static QWidget* make(Document& document, const std::string& key, const QString& prefix = {});
    /// Asks for the file or the folder that the option names. Returns whether one was chosen.
    static bool browse(Document& document, const std::string& key, QWidget& parent);

private:
    static QWidget* make_choice(Document& document, const std::string& key);
    [[nodiscard]] static QWidget* make_objectives(Document& document);
    static QWidget* make_line(Document& document, const std::string& key);
    static QString hint(const std::string& key);
};

} // namespace vernier::views
