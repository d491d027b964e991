#pragma once

#include "engine/core/index.h"

#include <functional>

#include <pthread.h>

namespace vernier {

/// A thread that is joined when it goes. Unlike std::jthread, it has the same stack on every system: macOS would give
/// it 512 KiB, and the limits on a template's or a file's nesting count on more.
class Thread {
public:
    static constexpr Index stack_bytes = Index{8} << 20;

    /// Throws an Error if the system has no thread for it.
    explicit Thread(std::function<void()> body);
    ~Thread();
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

private:
    std::function<void()> body_;
    pthread_t handle_{};
};

} // namespace vernier
