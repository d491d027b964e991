#include "engine/tools/generation/batcher.h"

#include <algorithm>
#include <cmath>

namespace vernier {

Batcher::Batcher(const Workload& workload, Index sequences, Index context, Monitor& monitor)
    : monitor_(&monitor),
      plans_(prepare_batches(workload, sequences, context, monitor)),
      loaded_(workload, plans_, monitor),
      ragged_(loaded_[0]),
      single_(loaded_[1]),
      context_(context),
      shortest_ring_(context),
      slots_(plans_.report.shape.rows) {
    const Plan& plan = loaded_[0].plan();
    ensure(have_same_cache(plan, loaded_[1].plan()), "plans that share memory lay out the same cache");
    for (const ValueId cache : plan.graph.sources(Role::Cache)) {
        const Shape& shape = plan.graph[cache].type.shape;
        shortest_ring_ = std::min(shortest_ring_, shape.rank() == 4 ? shape[2] : 0);
    }
}

void Batcher::run(Index count, const std::function<Sequence(Index)>& sequence_at) {
    for (Index joined = 0;; step()) {
        monitor_->throw_if_stopped();
        turns_.clear();
        room_ = ragged_.room();
        for (const bool is_prompt : {false, true}) {
            for (Index i = 0; i < std::ssize(slots_); ++i) {
                const auto& [cached, sequence] = slots_[i];
                if (sequence && (sequence->tokens.size() > cached.size() + 1) == is_prompt) {
                    give_turn(i);
                }
            }
        }
        // The first goes alone, so that the others find in the cache what their prompts share with it.
        for (const Index most = joined == 0 ? std::min<Index>(count, 1) : count; joined < most && room_ > 0; ++joined) {
            const auto vacant = std::ranges::find_if(slots_, [](const Slot& slot) { return !slot.sequence; });
            if (vacant == slots_.end()) {
                break;
            }
            give_turn(admit(sequence_at(joined), vacant - slots_.begin()));
        }
        if (turns_.empty()) {
            return;
        }
    }
}

/// A prompt's last token is always computed, for its logits. Neither a ring that has wrapped nor a recurrent state can
/// be wound back.
Index Batcher::reusable(const Slot& slot, std::span<const TokenId> prompt) const {
    const Index common = std::ranges::mismatch(slot.cached, prompt.first(prompt.size() - 1)).in1 - slot.cached.begin();
    return common == std::ssize(slot.cached) || std::ssize(slot.cached) <= shortest_ring_ ? common : 0;
}

/// Returns its slot.
Index Batcher::admit(Sequence sequence, Index vacant) {
    constexpr Index copied_per_computed = 64; // Tokens, in the same time.
    const std::span<const TokenId> prompt = sequence.tokens;
    ensure(!prompt.empty(), "a sequence has a prompt");
    const auto best = std::ranges::max_element(
        slots_, {}, [&](const Slot& slot) { return std::pair(reusable(slot, prompt), !slot.sequence); });
    Slot& own = best->sequence ? slots_[vacant] : *best;
    if (reusable(*best, prompt) > reusable(own, prompt) + context_ / copied_per_computed) {
        copy_cache(best - slots_.begin(), vacant);
    }
    own.cached.resize(reusable(own, prompt));
    cached_tokens_ += std::ssize(own.cached);
    own.sequence = std::move(sequence);
    return &own - slots_.data();
}

void Batcher::copy_cache(Index from, Index to) {
    Executable& executable = loaded_[0];
    const Graph& graph = executable.plan().graph;
    for (const ValueId cache : graph.sources(Role::Cache)) {
        const Index bytes = graph[cache].type.bytes() / std::ssize(slots_);
        executable.stream().copy(executable.view(cache).part(from * bytes, bytes),
                                 executable.view(cache).part(to * bytes, bytes));
    }
    executable.wait();
    slots_[to].cached = slots_[from].cached;
}

void Batcher::give_turn(Index slot) {
    const auto& [cached, sequence] = slots_[slot];
    if (sequence && room_ > 0) {
        ensure(std::ssize(sequence->tokens) <= context_, "a sequence fits its slot");
        const std::span<const TokenId> rest = std::span(sequence->tokens).subspan(cached.size());
        turns_.push_back({slot, rest.first(std::min(room_, std::ssize(rest))), std::ssize(rest) <= room_});
        room_ -= std::ssize(turns_.back().ids);
    }
}

void Batcher::step() {
    DecoderPass& pass = room_ + 1 == ragged_.room() ? single_ : ragged_;
    for (const auto& [slot, ids, is_last] : turns_) {
        std::vector<TokenId>& cached = slots_[slot].cached;
        pass.add(slot, std::ssize(cached), ids, is_last);
        cached.insert(cached.end(), ids.begin(), ids.end());
    }
    pass.run();
    Index answered = 0;
    for (const Turn& turn : turns_) {
        if (std::optional<Sequence>& sequence = slots_[turn.slot].sequence; sequence && turn.is_last) {
            const std::span<const float> logits = pass.logits(answered++);
            require_finite_logits(logits, "a new token", report());
            if (const std::optional<TokenId> id = sequence->next(logits)) {
                sequence->tokens.push_back(*id);
            } else {
                sequence.reset();
            }
        }
    }
}

void require_finite_logits(std::span<const float> logits, std::string_view of, const PlanReport& report) {
    if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); })) {
        throw unmet(
            "{}: the logits of {} are not finite under {}; `vernier eval` names the first tensor that overflows",
            report.options.model, of, report.describe_policy());
    }
}

} // namespace vernier
