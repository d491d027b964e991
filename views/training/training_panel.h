#pragma once

#include "engine/results/events.h"
#include "engine/results/schedule.h"
#include "views/training/options_form.h"

class QLabel;
class QPushButton;

namespace vernier::views {

class LossPlot;
class RepliesView;
class SavedView;
class ScoresView;
class FindingsPage;

/// A run's options, the buttons that drive it, its loss as it comes, and what it has made.
class TrainingPanel : public QWidget {
    Q_OBJECT

public:
    struct State {
        bool can_edit = true;
        bool can_start = false;
        bool can_queue = false;
        bool can_resume = false;
        bool can_pause = false;
        bool can_stop = false;
        bool can_export = false;
    };

    explicit TrainingPanel(PolicyDocument& policy, QWidget* parent = nullptr);

    [[nodiscard]] OptionsForm& form() const { return *form_; }
    [[nodiscard]] SavedView& saved() const { return *saved_; }
    [[nodiscard]] ScoresView& scores() { return *scores_; }
    [[nodiscard]] FindingsPage& rates() { return *rates_; }
    [[nodiscard]] RepliesView& replies() const { return *replies_; }
    void set_state(const State& state);

    void clear_run();
    void show_schedule(const Schedule& schedule);
    void add_events(std::span<const RunEvent> events);
    /// Whether the device only emulates the run's arithmetic.
    void set_emulated(bool is_emulated);
    /// The line under the curve: what is going on, or how it ended.
    void set_status(const QString& text);

Q_SIGNALS:
    void estimate_requested();
    void race_requested();
    /// After the jobs that are waiting, if there are any.
    void start_requested();
    void detached_start_requested();
    void pause_requested(bool paused);
    void stop_requested();
    void resume_requested();

private:
    [[nodiscard]] QWidget* make_buttons();
    [[nodiscard]] QWidget* make_results();
    void show_step(const StepEvent& step);

    OptionsForm* form_;
    QPushButton* estimate_ = nullptr;
    QPushButton* start_ = nullptr;
    QPushButton* queue_ = nullptr;
    QPushButton* detach_ = nullptr;
    QPushButton* pause_ = nullptr;
    QPushButton* stop_ = nullptr;
    QPushButton* resume_ = nullptr;
    QLabel* hint_;
    QLabel* schedule_;
    QLabel* latest_;
    QLabel* validation_;
    QLabel* status_;
    LossPlot* plot_;
    SavedView* saved_;
    RepliesView* replies_;
    ScoresView* scores_;
    FindingsPage* rates_;
    QPushButton* race_ = nullptr;
};

} // namespace vernier::views
