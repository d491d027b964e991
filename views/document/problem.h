#pragma once

#include "views/document/options_document.h"

#include <QCoreApplication>

namespace vernier::views {

/// Why the options make no run, in the window's words, with the field where that shows and what would mend it.
struct Problem {
    Q_DECLARE_TR_FUNCTIONS(Problem)

public:
    /// From the engine's message. `blames_data` if all is well without the data.
    static Problem from(const std::string& message, const OptionsDocument& options, bool blames_data = false);

    /// Whether the message is that a file's columns have no names that make a record.
    static bool asks_for_columns(const std::string& message);

    [[nodiscard]] bool is_of_data() const {
        return key == "data" || key == "user" || key == "assistant" || key == "columns";
    }

    QString text;
    std::string key;              ///< Empty if no field is to blame.
    QString remedy;               ///< For a button. Empty if there is none.
    OptionsDocument::Texts edits; ///< That it makes. With none, it shows the Data page.
};

} // namespace vernier::views
