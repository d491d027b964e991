#pragma once

#include "engine/core/monitor.h"
#include "engine/runtime/executable.h"
#include "engine/text/tokenizer/bpe.h"

namespace vernier {

/// Runs one sequence through a decoder with a KV cache. Once it is made, it allocates nothing.
///
/// Each call returns the logits of the token that comes next, which are valid until the next call.
class Generator {
public:
    /// The two share their memory, and may be one. `context` is what they were planned for.
    Generator(Executable& prefill, Executable& decode, Index context);

    /// Begins a sequence. Throws an Error if the monitor asks to stop between two chunks.
    std::span<const float> start(std::span<const TokenId> prompt, Monitor& monitor);
    std::span<const float> append(TokenId id);

private:
    /// An executable, and the host's side of its inputs and its output.
    class Pass {
    public:
        explicit Pass(Executable& executable);
        ~Pass() { executable_->stream().drain(); }
        Pass(const Pass&) = delete;
        Pass& operator=(const Pass&) = delete;

        [[nodiscard]] Index tokens() const { return std::ssize(ids_); }
        /// `ids` begin at `position`. If they are too few for a chunk, that is 0 and padding comes before them.
        void run(std::span<const TokenId> ids, Index position);
        void read_logits(std::span<float> to);

    private:
        Executable* executable_;
        ValueId ids_port_, positions_port_, start_port_, logits_port_;
        std::vector<std::int32_t> ids_;
        std::vector<std::int32_t> positions_;
        std::int32_t start_ = 0;
        std::vector<std::byte> stored_logits_;
    };

    Pass prefill_;
    Pass decode_;
    Index context_;
    Index length_ = 0;
    std::vector<float> logits_;
};

} // namespace vernier
