#pragma once

#include "engine/jobs/events.h"
#include "views/options_form.h"

class QLabel;
class QPushButton;

namespace vernier::views {

class LossPlot;

/// A run's options, its Start and Stop buttons, and its loss as it comes.
class TrainingPanel : public QWidget {
    Q_OBJECT

public:
    enum class State : std::uint8_t { NoModel, Ready, Running, Stopping };

    explicit TrainingPanel(PolicyDocument& policy, QWidget* parent = nullptr);

    [[nodiscard]] OptionsForm& form() const { return *form_; }
    void set_state(State state);

    void clear_run();
    void add_event(const RunEvent& event);
    /// The line under the curve: what is going on, or how it ended.
    void set_status(const QString& text);

Q_SIGNALS:
    void start_requested();
    void stop_requested();

private:
    OptionsForm* form_;
    QPushButton* start_;
    QPushButton* stop_;
    QLabel* hint_;
    QLabel* latest_;
    QLabel* status_;
    LossPlot* plot_;
};

} // namespace vernier::views
