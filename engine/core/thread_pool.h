#pragma once

#include "engine/core/index.h"
#include "engine/core/thread.h"

#include <atomic>
#include <cstdint>
#include <list>
#include <vector>

namespace vernier {

/// A fixed team of threads for fork-join loops. The calling thread is one of the team, and a loop allocates nothing.
/// One thread at a time may start loops, and they do not nest.
class ThreadPool {
public:
    explicit ThreadPool(Index threads);
    ~ThreadPool();
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    [[nodiscard]] Index size() const { return std::ssize(shares_); }

    /// Calls `body(task, thread)` once for each task below `tasks`, and returns when all are done. Each thread has a
    /// run of consecutive tasks, so that neighbours share its caches, and steals from the others once that is done. So
    /// a result may depend on `thread` only for scratch memory. `body` must not throw.
    template <class Body>
    void for_each(Index tasks, const Body& body) {
        run(tasks, &body,
            [](const void* context, Index task, Index thread) { (*static_cast<const Body*>(context))(task, thread); });
    }

private:
    using Call = void (*)(const void* context, Index task, Index thread);

    struct alignas(8) Range {
        std::uint32_t first, end;
    };
    /// On a cache line of its own.
    struct alignas(64) Share {
        std::atomic<Range> left;
    };

    void run(Index tasks, const void* context, Call call);
    void work(Index thread);
    [[nodiscard]] bool join();
    void take_tasks(Index thread);
    void stop();

    const void* context_ = nullptr;
    Call call_ = nullptr;
    std::vector<Share> shares_;
    std::atomic<bool> stopping_ = false;
    std::atomic<std::uint32_t> round_ = 0;
    std::atomic<std::uint32_t> helpers_ = 0; ///< The workers inside the loop, and a bit that lets more join.
    std::list<Thread> workers_;
};

} // namespace vernier
