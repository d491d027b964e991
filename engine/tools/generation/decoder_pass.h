#pragma once

#include "engine/runtime/executable.h"
#include "engine/text/tokenizer/bpe.h"

namespace vernier {

/// A plan for generating, and the host's side of its inputs and its logits. Once it is made, it allocates nothing.
///
/// A ragged plan takes the tokens of several sequences. Any other takes those of one, and pads them in front.
class DecoderPass {
public:
    explicit DecoderPass(Executable& executable);
    ~DecoderPass() { executable_->stream().drain(); }
    DecoderPass(const DecoderPass&) = delete;
    DecoderPass& operator=(const DecoderPass&) = delete;

    /// The tokens that the next run can still take.
    [[nodiscard]] Index room() const { return std::ssize(ids_) - counts_.tokens; }
    /// `ids` go on with the sequence in `slot`, from `position`.
    void add(Index slot, Index position, std::span<const TokenId> ids, bool wants_logits);
    void run();
    /// Of the token after the sequence that was the `index`th to want them. Valid until the next call.
    [[nodiscard]] std::span<const float> logits(Index index);

private:
    void pad();

    Executable* executable_;
    ValueId ids_port_, positions_port_, slots_port_, logits_port_;
    std::optional<ValueId> predictors_port_;
    std::vector<std::int32_t> ids_, positions_, slots_, predictors_;
    Counts counts_;
    Index logit_count_ = 0; ///< In the last run.
    std::vector<std::byte> stored_logits_;
    std::vector<float> logits_;
};

/// Whether two plans that share their memory lay out the same KV cache.
bool have_same_cache(const Plan& a, const Plan& b);

} // namespace vernier
