#pragma once

#include "engine/core/thread.h"

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <new>
#include <type_traits>

namespace vernier {

/// A thread that does work in the order in which it is given. Giving it some allocates nothing. After a failure the
/// rest is skipped until the next wait(), because it would read what was never written.
class WorkQueue {
public:
    /// Throws an Error if the system has no thread for it.
    WorkQueue();
    /// Finishes what it has been given.
    ~WorkQueue();
    WorkQueue(const WorkQueue&) = delete;
    WorkQueue& operator=(const WorkQueue&) = delete;

    /// `body` is a small lambda that owns nothing. If the queue is full, this waits for room.
    template <class Body>
    void start(const Body& body) {
        static_assert(sizeof(Body) <= sizeof(Item::captures) && alignof(Body) <= alignof(void*));
        static_assert(std::is_trivially_copyable_v<Body>);
        Item item{[](const void* stored) { (*static_cast<const Body*>(stored))(); }};
        new (item.captures.data()) Body(body);
        enqueue(item);
    }

    /// Returns when all is done, or throws the first failure since the last wait.
    void wait();
    /// Returns when all is done, and keeps any failure for wait().
    void drain() noexcept;

    template <class Body>
    void run(const Body& body) {
        start(body);
        wait();
    }

private:
    struct Item {
        void (*call)(const void*);
        alignas(void*) std::array<std::byte, 40> captures;
    };

    void enqueue(const Item& item);
    void work();

    std::mutex mutex_;
    std::condition_variable work_arrived_;
    std::condition_variable drained_;
    std::array<Item, 2048> ring_{};
    std::size_t given_ = 0;
    std::size_t done_ = 0;
    bool closing_ = false;
    std::exception_ptr failure_; ///< The thread's own, except while the queue is empty.
    Thread thread_; ///< Last, so that it starts when the rest is ready, and is joined before the rest goes.
};

} // namespace vernier
