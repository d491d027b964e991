#include "engine/core/thread_pool.h"

#include "engine/core/error.h"

#include <chrono>
#include <thread>

namespace vernier {
namespace {

constexpr std::uint32_t loop_is_open = 1U << 31U;

/// Kernels follow each other within microseconds, sooner than a sleeping thread wakes. So poll first, for about as long
/// as a few wakings take, and yield the core in case it is shared.
void wait_for_change(const std::atomic<std::uint32_t>& word, std::uint32_t old) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (word.load() == old && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::yield();
    }
    word.wait(old);
}

} // namespace

ThreadPool::ThreadPool(Index threads) : shares_(threads) {
    try {
        for (Index thread = 1; thread < threads; ++thread) {
            workers_.emplace_back([this, thread] { work(thread); });
        }
    } catch (const Error& error) {
        stop();
        throw unmet("{}; {} were asked for", error.what(), threads);
    }
}

ThreadPool::~ThreadPool() {
    stop();
}

void ThreadPool::stop() {
    stopping_ = true;
    ++round_;
    round_.notify_all();
    workers_.clear();
}

void ThreadPool::run(Index tasks, const void* context, Call call) {
    if (tasks <= 1 || workers_.empty()) {
        for (Index task = 0; task < tasks; ++task) {
            call(context, task, 0);
        }
        return;
    }
    context_ = context;
    call_ = call;
    const auto start_of = [&](Index thread) { return static_cast<std::uint32_t>(ceil_div(tasks * thread, size())); };
    for (Index thread = 0; thread < size(); ++thread) {
        shares_[thread].left.store({start_of(thread), start_of(thread + 1)}, std::memory_order_relaxed);
    }
    helpers_ = loop_is_open;
    ++round_;
    round_.notify_all();
    take_tasks(0);
    // Only the workers that joined are waited for, so one that the system has put aside holds nobody up.
    for (std::uint32_t left = helpers_ &= ~loop_is_open; left != 0; left = helpers_) {
        wait_for_change(helpers_, left);
    }
}

void ThreadPool::work(Index thread) {
    for (std::uint32_t round = 0;;) {
        wait_for_change(round_, round);
        round = round_;
        if (stopping_) {
            return;
        }
        if (join()) {
            take_tasks(thread);
            if (--helpers_ == 0) {
                helpers_.notify_one();
            }
        }
    }
}

bool ThreadPool::join() {
    for (std::uint32_t seen = helpers_; (seen & loop_is_open) != 0;) {
        if (helpers_.compare_exchange_weak(seen, seen + 1)) {
            return true;
        }
    }
    return false;
}

/// A thread works through its own share from the front, and then through the others' from the back.
void ThreadPool::take_tasks(Index thread) {
    for (Index i = 0; i < size(); ++i) {
        std::atomic<Range>& share = shares_[(thread + i) % size()].left;
        for (Range left = share; left.first < left.end;) {
            const Range rest = i == 0 ? Range{left.first + 1, left.end} : Range{left.first, left.end - 1};
            if (share.compare_exchange_weak(left, rest)) {
                call_(context_, i == 0 ? left.first : rest.end, thread);
                left = share;
            }
        }
    }
}

} // namespace vernier
