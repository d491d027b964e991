#pragma once

#include "engine/text/chat/encoder.h"
#include "engine/tools/generation/batcher.h"
#include "engine/tools/generation/generate.h"
#include "engine/tools/generation/generation_request.h"

namespace vernier {

/// A conversation with a model, whose KV cache lasts from turn to turn.
class Chat {
public:
    struct Turn {
        std::string message;
        Generation reply;
        Index cached_tokens = 0; ///< Of its prompt.
    };

    /// Loads the model, which may be a run's folder. The monitor must outlive it.
    Chat(const RunOptions& options, Monitor& monitor);

    /// If the conversation has outgrown its context, the model no longer sees its first turns. Throws an Error if the
    /// message alone is too long. A request to stop keeps the reply so far.
    const Turn& reply_to(const std::string& message, const OutputSink& write);
    /// Takes up a conversation from earlier.
    void recall(std::string message, std::string reply) {
        turns_.push_back({std::move(message), {.text = std::move(reply)}});
    }
    [[nodiscard]] const std::vector<Turn>& turns() const { return turns_; }

private:
    [[nodiscard]] std::vector<TokenId> prompt_from(std::size_t first_turn, const std::string& message) const;
    [[nodiscard]] std::vector<TokenId> fitting_prompt(const std::string& message);

    Monitor* monitor_;
    Workload workload_;
    GenerationRequest request_;
    std::unique_ptr<Encoder> encoder_;
    std::unique_ptr<Batcher> batcher_;
    std::vector<Turn> turns_;
    std::size_t first_seen_ = 0;
};

} // namespace vernier
