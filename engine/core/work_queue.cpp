#include "engine/core/work_queue.h"

#include <utility>

namespace vernier {

WorkQueue::WorkQueue() : thread_([this] { work(); }) {}

WorkQueue::~WorkQueue() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    work_arrived_.notify_one();
}

void WorkQueue::enqueue(const Item& item) {
    std::unique_lock lock(mutex_);
    drained_.wait(lock, [&] { return given_ - done_ < ring_.size(); });
    ring_[given_++ % ring_.size()] = item;
    work_arrived_.notify_one();
}

void WorkQueue::wait() {
    std::unique_lock lock(mutex_);
    drained_.wait(lock, [&] { return done_ == given_; });
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

void WorkQueue::drain() noexcept {
    std::unique_lock lock(mutex_);
    drained_.wait(lock, [&] { return done_ == given_; });
}

void WorkQueue::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        work_arrived_.wait(lock, [&] { return closing_ || done_ < given_; });
        if (done_ == given_) {
            return;
        }
        const Item& item = ring_[done_ % ring_.size()];
        lock.unlock();
        try {
            if (!failure_) {
                item.call(item.captures.data());
            }
        } catch (...) {
            failure_ = std::current_exception();
        }
        lock.lock();
        // Waking the giver after each item would take a core from the work.
        if (++done_ == given_) {
            drained_.notify_all();
        }
    }
}

} // namespace vernier
