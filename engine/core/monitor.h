#pragma once

#include "engine/core/error.h"
#include "engine/core/index.h"

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace vernier {

/// How far one stage of a job has come.
struct Progress {
    enum class Unit : std::uint8_t { Bytes, Steps, Rows, Cases };

    std::string_view stage;
    Unit unit = Unit::Steps;
    Index done = 0;
    Index total = 0;
    double seconds = 0;                  ///< Spent on what is done.
    Index tokens = 0;                    ///< Processed in that time, if the stage runs a model.
    std::string_view counted = "tokens"; ///< What those are: a network has targets.

    /// Predicted from the pace so far.
    [[nodiscard]] std::optional<double> seconds_left() const {
        if (done == 0) {
            return std::nullopt;
        }
        return seconds / static_cast<double>(done) * static_cast<double>(total - done);
    }
};

/// "3 of 40 steps, 410 tokens/s, about 1 min 30 s left"
std::string to_string(const Progress& progress);

/// How long work talks to whoever started it. Calls come on the thread that runs the work.
class Monitor {
public:
    virtual ~Monitor() = default;

    virtual void progress(const Progress& /*progress*/) {}
    virtual void warn(const std::string& /*message*/) {}
    /// Of a choice that was left to Vernier.
    virtual void note(const std::string& /*message*/) {}
    [[nodiscard]] virtual bool stop_requested() const { return false; }
    /// A stop that does not wait for the end of a step, and so saves nothing. A device's thread may ask this.
    [[nodiscard]] virtual bool cancel_requested() const { return false; }

    void throw_if_stopped() const {
        if (stop_requested()) {
            throw stopped();
        }
    }
};

/// Passes on a request to stop, and nothing else: for a part of a job whose own progress would drown the whole's.
class QuietMonitor final : public Monitor {
public:
    explicit QuietMonitor(const Monitor& monitor) : monitor_(&monitor) {}

    [[nodiscard]] bool stop_requested() const override { return monitor_->stop_requested(); }

private:
    const Monitor* monitor_;
};

class Stopwatch {
public:
    [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// Reports the progress of one stage, whose size is known when it begins.
class Meter {
public:
    Meter(Monitor& monitor, std::string_view stage, Progress::Unit unit, Index total)
        : monitor_(&monitor), progress_{.stage = stage, .unit = unit, .total = total} {}

    void advance(Index amount) {
        progress_.done += amount;
        progress_.seconds = stopwatch_.seconds();
        monitor_->progress(progress_);
    }

private:
    Monitor* monitor_;
    Progress progress_;
    Stopwatch stopwatch_;
};

} // namespace vernier
