#pragma once

#include "engine/options/options.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QSpinBox;

namespace vernier::views {

/// The options that decide a plan's size, beside its picture. All but the mode are the training form's own.
class SizingBar : public QWidget {
    Q_OBJECT

public:
    explicit SizingBar(QWidget* parent = nullptr);

    /// As `vernier plan --mode` takes it.
    [[nodiscard]] std::string mode() const;
    /// Shows them. That is no edit, so nothing is emitted.
    void set_options(const RunOptions& options);

Q_SIGNALS:
    /// The text is as a flag takes it, or empty for the default.
    void option_edited(const std::string& key, const QString& text);
    void mode_changed();

private:
    [[nodiscard]] QSpinBox* make_count(const std::string& key, int least, int step);

    QComboBox* mode_;
    QSpinBox* batch_;
    QSpinBox* length_;
    QComboBox* target_;
    QLineEdit* budget_;
};

} // namespace vernier::views
