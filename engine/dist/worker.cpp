#include "engine/dist/worker.h"

#include <utility>

namespace vernier::dist {

Worker::Worker() : thread_([this] { work(); }) {}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void Worker::enqueue(const Job& job) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return given_ - done_ < ring_.size(); });
    ring_.at(given_++ % ring_.size()) = job;
    changed_.notify_all();
}

void Worker::wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return done_ == given_; });
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

void Worker::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return closing_ || done_ < given_; });
        if (done_ == given_) {
            return;
        }
        const Job& job = ring_.at(done_ % ring_.size());
        std::exception_ptr failure;
        lock.unlock();
        try {
            job.call(job.captures.data());
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        failure_ = failure_ ? failure_ : failure;
        ++done_;
        changed_.notify_all();
    }
}

} // namespace vernier::dist
