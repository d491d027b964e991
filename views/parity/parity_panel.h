#pragma once

#include "engine/options/options.h"
#include "engine/results/parity.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;

namespace vernier::views {

class ParityPlot;

/// Starts a check of the window's policy and device, and shows its result.
class ParityPanel : public QWidget {
    Q_OBJECT

public:
    explicit ParityPanel(QWidget* parent = nullptr);

    /// Adds the panel's own options. Throws an Error that names a field whose text is no value for it.
    void fill_in(RunOptions& options) const;
    void show_result(const ParityResult& result);
    void set_status(const QString& text);
    void set_enabled(bool can_start, bool can_stop);
    void clear();

Q_SIGNALS:
    void start_requested();
    void stop_requested();

private:
    QLineEdit* reference_ = nullptr;
    QLineEdit* tolerance_ = nullptr;
    QPushButton* start_ = nullptr;
    QPushButton* stop_ = nullptr;
    ParityPlot* plot_;
    QLabel* status_;
};

} // namespace vernier::views
