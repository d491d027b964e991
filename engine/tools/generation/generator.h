#pragma once

#include "engine/core/monitor.h"
#include "engine/tools/generation/decoder_pass.h"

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
    DecoderPass prefill_;
    DecoderPass decode_;
    Index context_;
    Index length_ = 0;
};

} // namespace vernier
