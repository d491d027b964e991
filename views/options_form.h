#pragma once

#include "engine/jobs/options.h"

#include <QWidget>

#include <map>

namespace vernier::views {

/// A field for each option of `vernier train` but the model, checked by the same code as the command line's flags.
class OptionsForm : public QWidget {
    Q_OBJECT

public:
    explicit OptionsForm(QWidget* parent = nullptr);

    /// Throws an Error that names a field whose text is no value for it.
    [[nodiscard]] JobOptions options() const;
    void set_options(const JobOptions& options);

Q_SIGNALS:
    /// The user has finished changing a field.
    void edited();

private:
    using Fields = std::vector<std::pair<std::string, QString>>; ///< Keys and labels.

    void add_group(const QString& title, const Fields& fields);
    [[nodiscard]] QWidget* make_field(const std::string& key);
    [[nodiscard]] QWidget* with_browse_button(const std::string& key, QWidget* field);
    [[nodiscard]] QString text(const std::string& key) const;
    void set_text(const std::string& key, const QString& text);
    void finish_editing(const std::string& key);

    std::map<std::string, QWidget*> fields_;
    std::map<std::string, QString> accepted_; ///< Each field's text after its last edit, to tell a change from a visit.
};

} // namespace vernier::views
