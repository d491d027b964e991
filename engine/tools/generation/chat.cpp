#include "engine/tools/generation/chat.h"

#include "engine/core/units.h"
#include "engine/formats/text.h"
#include "engine/models/language_model.h"
#include "engine/options/option_subsets.h"
#include "engine/text/chat/conversation.h"
#include "engine/tools/generation/inference_plan.h"

namespace vernier {

Chat::Chat(const RunOptions& options, Monitor& monitor)
    : monitor_(&monitor), workload_(open_workload(with_runs_blocks(options, monitor), monitor)) {
    constexpr Index usual_context = 4096;
    Model& model = *workload_.model;
    const Index longest = language_model(model).config().context_length;
    request_ = read_settings(options, model, monitor);
    request_.context =
        options.seq ? *options.seq : fitting_context(workload_, std::min(longest, usual_context), monitor);
    const TokenizerFile file(model.files());
    encoder_ = std::make_unique<Encoder>(file, model.files(), chat_options(with_runs_chat(options)), monitor);
    encoder_->prepare_chat(monitor);
    request_.detokenizer.emplace(file.json.root());
    if (const std::optional<TokenId> stop = encoder_->end_of_turn(); stop && !options.ignore_eos) {
        request_.stop_ids.push_back(*stop);
    }
    if (!options.max_new) {
        request_.max_new = std::clamp<Index>(request_.max_new > 0 ? request_.max_new : request_.context, 1,
                                             ceil_div(request_.context, 4));
    }
    if (request_.max_new == 0 || request_.max_new >= request_.context) {
        throw bad_input("--max-new: a reply has from 1 token to fewer than the context's {}", request_.context);
    }
    batcher_ = std::make_unique<Batcher>(workload_, 1, request_.context, monitor);
}

std::vector<TokenId> Chat::prompt_from(std::size_t first_turn, const std::string& message) const {
    Conversation conversation;
    for (const Turn& turn : std::span(turns_).subspan(first_turn)) {
        conversation.add("user", turn.message);
        conversation.add("assistant", turn.reply.text.value_or(""));
    }
    conversation.add("user", message);
    std::vector<TokenId> ids;
    encoder_->tokenizer().encode_part(encoder_->prompt_text(std::move(conversation)), true, ids);
    require_embeddings(ids, language_model(*workload_.model).config().vocabulary_size);
    return ids;
}

std::vector<TokenId> Chat::fitting_prompt(const std::string& message) {
    for (std::size_t first = first_seen_; first <= turns_.size(); ++first) {
        std::vector<TokenId> prompt = prompt_from(first, message);
        if (std::ssize(prompt) + request_.max_new > request_.context) {
            continue;
        }
        if (std::exchange(first_seen_, first) < first) {
            monitor_->note(fmt::format("the model now sees the conversation from turn {}, since its context of {} "
                                       "tokens is full; --seq gives another",
                                       first + 1, format_count(request_.context)));
        }
        return prompt;
    }
    throw bad_input(
        "this message and a reply of {} tokens exceed the context of {}; shorten it, raise --seq or lower --max-new",
        request_.max_new, request_.context);
}

const Chat::Turn& Chat::reply_to(const std::string& message, const OutputSink& write) {
    if (find_invalid_utf8(message)) {
        throw bad_input("the message is not UTF-8 text");
    }
    request_.prompt = fitting_prompt(message);
    Sampling sampling = request_.sampling;
    sampling.seed += std::ssize(turns_);
    Turn turn{message,
              {.prompt_tokens = std::ssize(request_.prompt), .report = batcher_->report()},
              -batcher_->cached_tokens()};
    Continuation continuation(request_, sampling, turn.reply, write);
    batcher_->run(1, [&](Index /*only*/) {
        return Sequence{request_.prompt,
                        [&](std::span<const float> logits) { return continuation.add(logits, *monitor_); }};
    });
    turn.cached_tokens += batcher_->cached_tokens();
    return turns_.emplace_back(std::move(turn));
}

} // namespace vernier
