#pragma once

#include "engine/jobs/events.h"
#include "views/options_form.h"

class QLabel;
class QPushButton;

namespace vernier::views {

class LossPlot;
class RepliesView;
class SavedView;

/// A run's options, the buttons that drive it, its loss as it comes, and what it has made.
class TrainingPanel : public QWidget {
    Q_OBJECT

public:
    enum class State : std::uint8_t {
        NoModel,
        Ready,
        Busy,    ///< With a job that is no run.
        Running, ///< Or paused.
        Stopping,
    };

    explicit TrainingPanel(PolicyDocument& policy, QWidget* parent = nullptr);

    [[nodiscard]] OptionsForm& form() const { return *form_; }
    [[nodiscard]] SavedView& saved() const { return *saved_; }
    [[nodiscard]] RepliesView& replies() const { return *replies_; }
    void set_state(State state, bool has_run);

    void clear_run();
    void add_event(const RunEvent& event);
    /// The line under the curve: what is going on, or how it ended.
    void set_status(const QString& text);

Q_SIGNALS:
    void estimate_requested();
    void start_requested();
    void pause_requested(bool paused);
    void stop_requested();
    void resume_requested();

private:
    [[nodiscard]] QWidget* make_buttons();
    [[nodiscard]] QWidget* make_results();

    OptionsForm* form_;
    QPushButton* estimate_ = nullptr;
    QPushButton* start_ = nullptr;
    QPushButton* pause_ = nullptr;
    QPushButton* stop_ = nullptr;
    QPushButton* resume_ = nullptr;
    QLabel* hint_;
    QLabel* latest_;
    QLabel* held_out_;
    QLabel* status_;
    LossPlot* plot_;
    SavedView* saved_;
    RepliesView* replies_;
};

} // namespace vernier::views
