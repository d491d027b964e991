#pragma once

#include <QWidget>

class QPlainTextEdit;
class QPushButton;
class QTableView;

namespace vernier::workbench {

class JobQueue;

/// The queue's jobs, with the log of the one that is selected.
class JobsView : public QWidget {
    Q_OBJECT

public:
    explicit JobsView(JobQueue& queue, QWidget* parent = nullptr);

    [[nodiscard]] QSize sizeHint() const override;

private:
    void cancel_selected();
    void show_selected();

    JobQueue* queue_;
    QTableView* table_;
    QPlainTextEdit* log_;
    QPushButton* cancel_ = nullptr;
    QPushButton* cancel_all_ = nullptr;
    int followed_row_ = -1;
    std::pair<int, qsizetype> shown_{-1, 0}; ///< The job's row, and the lines of its log.
};

} // namespace vernier::workbench
