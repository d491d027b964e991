#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace vernier::cuda {

/// Ends a wait for the GPU that would last for ever, because an exchange in it waits for a rank that has failed.
class Watchdog {
public:
    /// As long as one exists, the host counts as waiting.
    class Wait {
    public:
        explicit Wait(Watchdog& dog) : dog_(&dog) { dog_->set_start(Clock::now()); }
        ~Wait() { dog_->set_start({}); }
        Wait(const Wait&) = delete;
        Wait& operator=(const Wait&) = delete;

    private:
        Watchdog* dog_;
    };

    /// From now on it asks `trouble`, which is empty while all is well. It calls `abort` at most once.
    void start(std::function<std::string()> trouble, std::function<void()> abort);
    /// Returns whether it has aborted.
    bool stop();
    /// Throws an Error if it has, since what the GPU did afterwards is void.
    void check();

private:
    using Clock = std::chrono::steady_clock;

    void set_start(std::optional<Clock::time_point> start);

    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::optional<Clock::time_point> waiting_since_;
    std::string failure_;
    std::jthread thread_;
};

} // namespace vernier::cuda
