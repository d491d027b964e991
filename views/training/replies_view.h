#pragma once

#include "engine/options/options.h"

#include <QWidget>

#include <array>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace vernier::views {

class GrowingText;

/// One prompt, and what the model replies before and after a run, side by side.
class RepliesView : public QWidget {
    Q_OBJECT

public:
    enum class Side : std::uint8_t { Before, After };

    explicit RepliesView(QWidget* parent = nullptr);

    /// Puts in the prompt, and whether it is a chat's.
    void fill_in(RunOptions& options) const;
    void set_state(bool can_compare, bool is_comparing);

    void clear();
    void append(Side side, const QString& text);
    void set_status(const QString& text);

Q_SIGNALS:
    void compare_requested();
    void stop_requested();

private:
    QLineEdit* prompt_;
    QCheckBox* chat_;
    QPushButton* compare_;
    QPushButton* stop_;
    std::array<GrowingText*, 2> replies_;
    QLabel* status_;
};

} // namespace vernier::views
