#pragma once

#include "app/workbench/job_runner.h"

namespace vernier::workbench {

/// Keeps the document's view of the data up with the options. It reads a file only while that is in sight.
class Previewer : public QObject {
    Q_OBJECT

public:
    explicit Previewer(views::Document& document);

    void set_options(const RunOptions& options);
    [[nodiscard]] bool is_busy() const { return runner_.is_busy(); }

private:
    void reload();
    void set_status(const QString& text);

    views::Document* document_;
    RunOptions options_;
    bool is_stale_ = false;
    JobRunner runner_;
};

} // namespace vernier::workbench
