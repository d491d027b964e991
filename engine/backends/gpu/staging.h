#pragma once

#include "engine/core/index.h"

#include <algorithm>
#include <functional>

namespace vernier::gpu {

/// Hands out the host memory that a GPU can reach. There are two buffers: the host fills one while the GPU works on the
/// other.
class Staging {
public:
    /// `hand_over` gives the GPU the buffer in use, and waits until it is done with the other.
    Staging(Index buffer_bytes, std::function<void()> hand_over)
        : buffer_bytes_(buffer_bytes), hand_over_(std::move(hand_over)) {}

    /// 0 or 1.
    [[nodiscard]] std::size_t in_use() const { return in_use_; }

    void swap() {
        hand_over_();
        in_use_ = 1 - in_use_;
        filled_ = 0;
    }

    /// Where some consecutive bytes start in the buffer that is then in use.
    [[nodiscard]] Index take(Index bytes, Index alignment) {
        if (round_up(filled_, alignment) + bytes > buffer_bytes_) {
            swap();
        }
        filled_ = round_up(filled_, alignment) + bytes;
        return filled_ - bytes;
    }

    /// Calls `copy(done, start, bytes)` for each piece of a transfer, which has so many bytes from `start` on.
    template <class Copy>
    void in_pieces(Index total, const Copy& copy) {
        constexpr Index alignment = 16;
        for (Index done = 0, bytes = 0; done < total; done += bytes) {
            const Index room = buffer_bytes_ - round_up(filled_, alignment);
            bytes = std::min(total - done, room > 0 ? room : buffer_bytes_);
            copy(done, take(bytes, alignment), bytes);
        }
    }

private:
    Index buffer_bytes_;
    std::function<void()> hand_over_;
    std::size_t in_use_ = 0;
    Index filled_ = 0;
};

} // namespace vernier::gpu
