#pragma once

#include "app/workbench/job_runner.h"

#include <deque>

namespace vernier::views {
class ComparePanel;
} // namespace vernier::views

namespace vernier::workbench {

/// Reads runs for the compare panel, one after another.
class Comparer : public QObject {
    Q_OBJECT

public:
    explicit Comparer(views::ComparePanel& panel);

    void read(const std::vector<std::string>& folders);
    [[nodiscard]] bool is_busy() const { return runner_.is_busy(); }

Q_SIGNALS:
    void failed(const QString& message);

private:
    void read_next();

    std::deque<std::string> waiting_;
    JobRunner runner_;
};

} // namespace vernier::workbench
