#pragma once

#include "engine/options/options.h"
#include "views/policy_document.h"

#include <QWidget>

#include <map>

class QFormLayout;

namespace vernier::views {

/// A field for each option of `vernier train` but the model, checked by the same code as the command line's flags.
class OptionsForm : public QWidget {
    Q_OBJECT

public:
    /// The policy is one of the options, and has editors of its own.
    explicit OptionsForm(PolicyDocument& policy, QWidget* parent = nullptr);

    /// Throws an Error that names a field whose text is no value for it.
    [[nodiscard]] RunOptions options() const;
    /// Replaces every field. That is no edit, and the undo history starts afresh.
    void set_options(const RunOptions& options);
    /// As if the user had typed it.
    void edit(const std::string& key, const QString& text);

Q_SIGNALS:
    /// The user has finished changing a field.
    void edited();

private:
    class Edit;
    using Fields = std::vector<std::pair<std::string, QString>>; ///< Keys and labels.

    QFormLayout& add_group(const QString& title, const Fields& fields);
    [[nodiscard]] QWidget* make_field(const std::string& key);
    [[nodiscard]] QWidget* with_browse_button(const std::string& key, QWidget* field);
    [[nodiscard]] QString text(const std::string& key) const;
    void set_text(const std::string& key, const QString& text);
    void finish_editing(const std::string& key);

    PolicyDocument* policy_;
    std::map<std::string, QWidget*> fields_;
    std::map<std::string, QString> accepted_; ///< Each field's text after its last edit, to tell a change from a visit.
};

} // namespace vernier::views
