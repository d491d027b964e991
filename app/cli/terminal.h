#pragma once

#include "engine/train/train_monitor.h"

namespace vernier::cli {

/// Shows a job's progress and warnings on stderr: one line that is redrawn on a terminal, or a line every few seconds
/// in a log. An interruption asks the job to stop.
class Terminal final : public TrainMonitor {
public:
    Terminal();
    ~Terminal() override { clear_line(); }
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    void progress(const Progress& progress) override;
    void warn(const std::string& message) override;
    void note(const std::string& message) override { print_line(message); }
    [[nodiscard]] bool stop_requested() const override;
    void planned(const PlanReport& report) override;
    void scheduled(const Schedule& schedule) override;
    void began(const fs::path& run, Index steps_done) override;
    void logged(const RunEvent& event) override;

    void print_line(const std::string& line);
    /// Takes the line of progress away.
    void clear_line();

private:
    [[nodiscard]] std::string describe_step(const Progress& progress) const;

    int columns_; ///< 0 unless stderr is a terminal.
    bool line_is_open_ = false;
    Stopwatch since_shown_;
    StepEvent last_step_;
    double epochs_a_step_ = 0;
};

} // namespace vernier::cli
