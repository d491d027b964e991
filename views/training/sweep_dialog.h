#pragma once

#include "engine/options/options.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QListWidget;

namespace vernier::views {

/// Asks for some learning rates and some policies, and gives the options of a run for each pair.
class SweepDialog : public QDialog {
    Q_OBJECT

public:
    /// Each run is as `base` otherwise, and gets a folder within its `out`.
    SweepDialog(RunOptions base, double usual_lr, QWidget* parent = nullptr);

    [[nodiscard]] const std::vector<RunOptions>& runs() const { return runs_; }

private:
    void list_policies();
    /// Throws an Error for a rate that is no number, or a folder that is taken.
    [[nodiscard]] std::vector<RunOptions> read_fields() const;
    void check();

    RunOptions base_;
    QLineEdit* rates_;
    QListWidget* policies_;
    QLineEdit* folder_;
    QLabel* summary_;
    QPushButton* queue_ = nullptr;
    std::vector<RunOptions> runs_;
};

} // namespace vernier::views
