#include "engine/backends/cuda/driver/watchdog.h"

#include "engine/core/error.h"

namespace vernier::cuda {

void Watchdog::start(std::function<std::string()> trouble, std::function<void()> abort) {
    thread_ = std::jthread([this, trouble = std::move(trouble), abort = std::move(abort)](const std::stop_token& stop) {
        constexpr std::chrono::minutes patience{30};
        std::unique_lock lock(mutex_);
        while (failure_.empty()) {
            if (wake_.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
                return;
            }
            const bool is_late = waiting_since_ && Clock::now() - *waiting_since_ > patience;
            failure_ =
                is_late ? fmt::format("another rank has not answered for {} minutes", patience.count()) : trouble();
        }
        lock.unlock();
        abort();
    });
}

bool Watchdog::stop() {
    thread_ = {};
    return !failure_.empty();
}

void Watchdog::check() {
    if (const std::scoped_lock lock(mutex_); !failure_.empty()) {
        throw unmet("NCCL failed to exchange with the other GPUs: {}; NCCL_DEBUG=WARN has it say more", failure_);
    }
}

void Watchdog::set_start(std::optional<Clock::time_point> start) {
    const std::scoped_lock lock(mutex_);
    waiting_since_ = start;
}

} // namespace vernier::cuda
