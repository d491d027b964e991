#pragma once

#include "app/workbench/job_runner.h"
#include "views/document/document.h"

#include <deque>

namespace vernier::workbench {

/// Reads what is on disk for the document: the models and the runs that there are, and the runs that are compared.
class Librarian : public QObject {
    Q_OBJECT

public:
    explicit Librarian(views::Document& document);

    /// Beside the hub's cache and the working folder, these are listed.
    void set_recent(const QStringList& names);
    void compare(const std::vector<std::string>& runs);
    [[nodiscard]] bool is_busy() const { return lister_.is_busy() || reader_.is_busy(); }

Q_SIGNALS:
    void failed(const QString& message);

private:
    void list();
    void read_next();

    views::Document* document_;
    std::vector<std::string> recent_;
    std::deque<std::string> waiting_;
    JobRunner lister_;
    JobRunner reader_;
};

} // namespace vernier::workbench
