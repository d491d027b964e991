#include "engine/core/thread_pool.h"

#include "engine/core/error.h"

#include <chrono>
#include <system_error>

namespace vernier {
namespace {

/// Kernels follow each other within microseconds, sooner than a sleeping thread wakes. So poll first, yielding the
/// core in case it is shared, and sleep only through a real pause.
void wait_for_change(const std::atomic<std::uint32_t>& word, std::uint32_t old) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (word.load() == old && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::yield();
    }
    word.wait(old);
}

} // namespace

ThreadPool::ThreadPool(Index threads) {
    try {
        for (Index thread = 1; thread < threads; ++thread) {
            workers_.emplace_back([this, thread] { work(thread); });
        }
    } catch (const std::system_error& error) {
        stop();
        throw unmet("cannot start {} threads: {}", threads, error.what());
    }
}

ThreadPool::~ThreadPool() {
    stop();
}

void ThreadPool::stop() {
    stopping_ = true;
    ++round_;
    round_.notify_all();
    for (std::thread& worker : workers_) {
        worker.join();
    }
}

void ThreadPool::run(Index tasks, const void* context, Call call) {
    context_ = context;
    call_ = call;
    tasks_ = tasks;
    next_task_ = 0;
    if (tasks > 1 && !workers_.empty()) {
        busy_workers_ = static_cast<std::uint32_t>(workers_.size());
        ++round_;
        round_.notify_all();
    }
    take_tasks(0);
    for (std::uint32_t busy = busy_workers_; busy != 0; busy = busy_workers_) {
        wait_for_change(busy_workers_, busy);
    }
}

void ThreadPool::work(Index thread) {
    for (std::uint32_t round = 0;; ++round) {
        wait_for_change(round_, round);
        if (stopping_) {
            return;
        }
        take_tasks(thread);
        if (--busy_workers_ == 0) {
            busy_workers_.notify_one();
        }
    }
}

void ThreadPool::take_tasks(Index thread) {
    for (Index task = next_task_++; task < tasks_; task = next_task_++) {
        call_(context_, task, thread);
    }
}

} // namespace vernier
