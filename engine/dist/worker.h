#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <new>
#include <thread>
#include <type_traits>

namespace vernier::dist {

/// A thread that does jobs in the order in which they are given. Giving one allocates nothing.
class Worker {
public:
    Worker();
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// `body` is a small lambda that owns nothing.
    template <class Body>
    void start(const Body& body) {
        static_assert(sizeof(Body) <= sizeof(Job::captures) && std::is_trivially_copyable_v<Body>);
        Job job{[](const void* stored) { (*static_cast<const Body*>(stored))(); }};
        new (job.captures.data()) Body(body);
        enqueue(job);
    }

    /// Returns when all are done, or throws the first failure since the last wait.
    void wait();

    template <class Body>
    void run(const Body& body) {
        start(body);
        wait();
    }

private:
    struct Job {
        void (*call)(const void*);
        alignas(std::max_align_t) std::array<std::byte, 32> captures;
    };

    void enqueue(const Job& job);
    void work();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::array<Job, 1024> ring_{};
    std::size_t given_ = 0;
    std::size_t done_ = 0;
    bool closing_ = false;
    std::exception_ptr failure_;
    std::thread thread_;
};

} // namespace vernier::dist
