#pragma once

#include "engine/models/model.h"
#include "engine/options/options.h"
#include "engine/text/tokenizer/detokenizer.h"
#include "engine/tools/generation/token_picker.h"

namespace vernier {

/// What to generate, settled from the options and the model's files.
struct GenerationRequest {
    std::vector<TokenId> prompt;
    Index max_new = 0;
    Index context = 0; ///< --seq, or else the prompt and the new tokens.
    Sampling sampling;
    std::vector<TokenId> stop_ids;
    std::optional<Detokenizer> detokenizer; ///< Absent only where the prompt came as ids.
};

/// Those of the model's own files.
std::vector<TokenId> stop_ids_of(Model& model);
/// The sampling, the stop ids and the most new tokens, as the options and the model's files say, with no prompt yet.
/// `max_new` is 0 if neither says.
GenerationRequest read_settings(const RunOptions& options, Model& model, Monitor& monitor);
/// Whether a prompt goes through the chat template unless the options say otherwise.
bool takes_chats(const RunOptions& options, Monitor& monitor);
/// Throws an Error if the options contradict each other or the model.
GenerationRequest read_request(const RunOptions& options, Model& model, Monitor& monitor);

} // namespace vernier
