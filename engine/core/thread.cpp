#include "engine/core/thread.h"

#include "engine/core/error.h"

#include <system_error>
#include <utility>

namespace vernier {

Thread::Thread(std::function<void()> body) : body_(std::move(body)) {
    // Its captures go on this thread as it ends, and not when it is joined.
    const auto run = [](void* own) noexcept -> void* {
        std::exchange(static_cast<Thread*>(own)->body_, nullptr)();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const int failure = pthread_create(&handle_, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    if (failure != 0) {
        throw unmet("cannot start a thread: {}", std::generic_category().message(failure));
    }
}

Thread::~Thread() {
    pthread_join(handle_, nullptr);
}

} // namespace vernier
