#pragma once

#include "app/workbench/job_runner.h"

namespace vernier::views {
class DataPanel;
} // namespace vernier::views

namespace vernier::workbench {

/// Keeps the data panel up with the options. It reads a file only while the panel is shown.
class Previewer : public QObject {
    Q_OBJECT

public:
    explicit Previewer(views::DataPanel& panel);

    void set_options(const RunOptions& options);
    [[nodiscard]] bool is_busy() const { return runner_.is_busy(); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void reload();

    views::DataPanel* panel_;
    RunOptions options_;
    bool is_stale_ = false;
    JobRunner runner_;
};

} // namespace vernier::workbench
