#pragma once

#include "engine/tools/generation/decoder_pass.h"
#include "engine/tools/generation/inference_plan.h"
#include "engine/train/feeder.h"

namespace vernier {

struct Sequence {
    std::vector<TokenId> tokens; ///< The prompt, and then what has been added to it.
    /// Takes the logits of the token that comes next, which are finite. Gives that token, or nothing to end.
    std::function<std::optional<TokenId>(std::span<const float>)> next;
};

/// Continues many sequences at once (continuous batching). Each step takes a token of every sequence that is under
/// way, and fills up with the prompts of those that join. A prompt's start is not computed again if the cache has it.
class Batcher {
public:
    /// Loads the model, with room for as many of `sequences` as fit, of up to `context` tokens each. The arguments must
    /// outlive it.
    Batcher(const Workload& workload, Index sequences, Index context, Monitor& monitor);

    /// Continues `sequence_at(0)` and so on to their ends. Throws an Error if the monitor asks to stop.
    void run(Index count, const std::function<Sequence(Index)>& sequence_at);

    [[nodiscard]] const PlanReport& report() const { return plans_.report; }
    /// Of all prompts so far, the tokens that the cache had already.
    [[nodiscard]] Index cached_tokens() const { return cached_tokens_; }

private:
    struct Slot {
        std::vector<TokenId> cached;
        std::optional<Sequence> sequence;
    };

    /// Tokens of one slot, in this step.
    struct Turn {
        Index slot;
        std::span<const TokenId> ids;
        bool is_last; ///< No more are known, so it wants the logits.
    };

    [[nodiscard]] Index reusable(const Slot& slot, std::span<const TokenId> prompt) const;
    [[nodiscard]] Index admit(Sequence sequence, Index vacant);
    void copy_cache(Index from, Index to);
    void give_turn(Index slot);
    void step();

    Monitor* monitor_;
    PlanSet plans_;
    LoadedModel loaded_;
    DecoderPass ragged_;
    DecoderPass single_; ///< A product of one row has a faster kernel.
    Index context_;
    Index shortest_ring_;
    std::vector<Slot> slots_;
    std::vector<Turn> turns_;
    Index room_ = 0; ///< In this step.
    Index cached_tokens_ = 0;
};

/// Throws an Error, which says how to find the cause, unless all are finite.
void require_finite_logits(std::span<const float> logits, std::string_view of, const PlanReport& report);

} // namespace vernier
