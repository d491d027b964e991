#pragma once

#include "views/widgets.h"

class QProgressBar;

namespace vernier::views {

class Document;
class MemoryGauge;

/// What is always in view: the model, the data, the device, the memory and the time that a run takes, the button for
/// the next step, and the job's progress.
class Strip : public QFrame {
    Q_OBJECT

public:
    explicit Strip(Document& document);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void show_facts();
    void show_memory();
    void show_time();
    void show_progress();

    Document* document_;
    Line* model_ = new Line("strong");
    Line* data_ = new Line("strong");
    Line* device_ = new Line("strong");
    Line* memory_ = new Line("caption");
    MemoryGauge* gauge_;
    Line* time_caption_ = new Line("caption");
    Line* time_ = new Line("strong");
    QPushButton* main_;
    QProgressBar* progress_;
};

} // namespace vernier::views
