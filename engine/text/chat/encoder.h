#pragma once

#include "engine/text/chat/companions.h"
#include "engine/text/tokenizer/detokenizer.h"

namespace vernier {

class ChatFormat;
struct Conversation;
struct TemplateSource;

struct Encoded {
    static constexpr TokenId no_loss = -100;

    std::vector<TokenId> ids;
    std::vector<TokenId> labels; ///< As long as the ids, and not shifted.
    Index dropped_reasoning = 0; ///< See ChatFormat::Transcript.
};

struct ChatOptions {
    std::string template_file; ///< In place of the model's own.
    ChatDefaults defaults;
    std::string date; ///< What a template takes for today. Empty for the real one.
    /// PEFT stops only at the base's own tokens. So if a reply ends with another, an adapter learns to add one of
    /// those.
    bool trains_adapter = false;
};

/// Turns a record into a model's tokens, and says which of them to learn. Its const members may be called from many
/// threads at once.
class Encoder {
public:
    /// `files` must last for as long as prepare_chat() or companions() may be called.
    Encoder(ModelFiles& files, ChatOptions options, Monitor& monitor);
    Encoder(const TokenizerFile& file, ModelFiles& files, ChatOptions options, Monitor& monitor);

    /// Finds and parses the template, and may warn or throw. It comes before conversation() and prompt().
    void prepare_chat(Monitor& monitor);

    [[nodiscard]] const Tokenizer& tokenizer() const { return tokenizer_; }
    [[nodiscard]] const SpecialTokens& special() const { return special_; }
    /// What ends a document or a completion. Where the model's files name no such token, nothing does.
    [[nodiscard]] std::optional<TokenId> end_of_text() const { return special_.end_of_text; }
    /// What ends a reply, once the chat is prepared.
    [[nodiscard]] std::optional<TokenId> end_of_turn() const;

    /// The text and the stop token, with loss on all.
    [[nodiscard]] Encoded document(std::string_view text) const;
    /// With no template. The prompt has the ids that it has alone. Loss falls on the completion and the stop token.
    [[nodiscard]] Encoded completion(std::string_view prompt, std::string_view completion) const;
    /// Loss falls on each reply that is a target, and on its stop token. The Error for a bad conversation names no file
    /// of data.
    [[nodiscard]] Encoded conversation(Conversation conversation) const;
    /// Up to where the assistant's reply to it begins.
    [[nodiscard]] std::vector<TokenId> prompt(const std::string& question) const;
    [[nodiscard]] std::string prompt_text(Conversation conversation) const;

    /// Each token's text for display, special ones too. A part of a character shows as U+FFFD.
    [[nodiscard]] std::vector<std::string> pieces(std::span<const TokenId> ids) const;

    /// Changes whenever any result could, and so with prepare_chat().
    [[nodiscard]] std::string fingerprint() const;
    /// See changed_companions(). It is for chats if those were prepared.
    [[nodiscard]] Companions companions() const;
    /// The day that the template prints. Empty if it prints none.
    [[nodiscard]] const std::string& date() const { return date_; }
    /// Whether the model stops where its template ends a reply, as one does that was tuned on chats.
    [[nodiscard]] bool stops_at_end_of_turn() const;
    /// See TokenizerFile.
    [[nodiscard]] bool was_tokenizer_completed() const { return was_tokenizer_completed_; }

private:
    [[nodiscard]] std::vector<TokenId> begin_text(std::string_view text) const;
    [[nodiscard]] Encoded end_text(std::vector<TokenId> ids, Index first_target) const;
    [[nodiscard]] TemplateSource choose_template(Monitor& monitor);
    [[nodiscard]] const ChatFormat& chat() const;
    void add_base_stop(Encoded& row) const;

    ModelFiles* files_;
    ChatOptions options_;
    Tokenizer tokenizer_;
    TokenDecoder decode_; ///< Empty if the tokenizer has none that Vernier knows.
    SpecialTokens special_;
    std::string ingredients_; ///< Of the fingerprint.
    std::shared_ptr<const ChatFormat> chat_;
    bool has_tool_template_ = false;
    bool was_tokenizer_completed_;
    std::optional<TrainedChat> trained_chat_;
    std::string date_;
    std::optional<TokenId> base_stop_; ///< If an adapter has to learn it.
};

} // namespace vernier
