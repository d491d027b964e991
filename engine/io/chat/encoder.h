#pragma once

#include "engine/io/chat/special_tokens.h"
#include "engine/io/tokenizer/token_decoder.h"

namespace vernier {

class ChatFormat;
struct TemplateSource;

struct Encoded {
    static constexpr TokenId no_loss = -100;

    std::vector<TokenId> ids;
    std::vector<TokenId> labels; ///< As long as the ids, and not shifted.
};

struct ChatOptions {
    std::string template_file; ///< In place of the model's own.
    std::string system;        ///< For each conversation that has no system message.
};

/// Turns a record into a model's tokens, and says which of them to learn. Its const members may be called from many
/// threads at once.
class Encoder {
public:
    /// `files` must last until prepare_chat() has been called, if it ever is.
    Encoder(ModelFiles& files, ChatOptions options, Monitor& monitor);

    /// Finds and parses the template, and may warn or throw. It comes before conversation() and prompt().
    void prepare_chat(Monitor& monitor);

    [[nodiscard]] const Tokenizer& tokenizer() const { return tokenizer_; }
    /// What ends a document or a completion. Where the model's files name no such token, nothing does.
    [[nodiscard]] std::optional<TokenId> end_of_text() const { return special_.end_of_text; }
    /// What ends a reply, once the chat is prepared.
    [[nodiscard]] std::optional<TokenId> end_of_turn() const;

    /// The text and the stop token, with loss on all.
    [[nodiscard]] Encoded document(std::string_view text) const;
    /// With no template. The prompt has the ids that it has alone. Loss falls on the completion and the stop token.
    [[nodiscard]] Encoded completion(std::string_view prompt, std::string_view completion) const;
    /// `messages` is [{"role", "content", ...}], and `tools` null or an array. Loss falls on each assistant's turn and
    /// its stop token. The Error for a bad conversation names no file of data.
    [[nodiscard]] Encoded conversation(const nlohmann::ordered_json& messages,
                                       const nlohmann::ordered_json& tools) const;
    /// Up to where the assistant's reply begins.
    [[nodiscard]] std::vector<TokenId> prompt(const nlohmann::ordered_json& messages) const;

    /// Each token's text for display, special ones too. A part of a character shows as U+FFFD.
    [[nodiscard]] std::vector<std::string> pieces(std::span<const TokenId> ids) const;

    /// Changes whenever any result could, and so with prepare_chat().
    [[nodiscard]] std::string fingerprint() const;
    /// The files, by name, that a model trained on these chats must carry in place of its source's. Empty if those are
    /// right.
    [[nodiscard]] std::map<std::string, std::string> companions() const { return companions_; }

private:
    struct TokenizerFile;

    Encoder(const TokenizerFile& file, ModelFiles& files, ChatOptions options, Monitor& monitor);
    [[nodiscard]] std::vector<TokenId> begin_text(std::string_view text) const;
    [[nodiscard]] Encoded end_text(std::vector<TokenId> ids, Index first_target) const;
    [[nodiscard]] TemplateSource choose_template(Monitor& monitor);
    [[nodiscard]] const ChatFormat& chat() const;

    ModelFiles* files_;
    ChatOptions options_;
    Tokenizer tokenizer_;
    TokenDecoder decode_; ///< Empty if the tokenizer has none that Vernier knows.
    SpecialTokens special_;
    std::string ingredients_; ///< Of the fingerprint.
    std::shared_ptr<const ChatFormat> chat_;
    bool has_tool_template_ = false;
    std::map<std::string, std::string> companions_;
};

} // namespace vernier
