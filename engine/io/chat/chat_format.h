#pragma once

#include "engine/io/chat/special_tokens.h"
#include "engine/io/jinja/template.h"

namespace vernier {

/// A chat template, and what trying it out has shown: how an assistant's turn begins and ends.
class ChatFormat {
public:
    struct Transcript {
        std::string text;
        std::vector<jinja::Span> replies; ///< In order. Each leaves its header out and takes its stop token in.
    };

    /// `system` is tried out with it, unless that is empty.
    ChatFormat(jinja::Template source, const SpecialTokens& special, const Tokenizer& tokenizer,
               const std::string& system);

    [[nodiscard]] Transcript transcript(const jinja::Values& messages, const jinja::Value& tools) const;
    [[nodiscard]] std::string prompt(const jinja::Values& messages) const;
    /// Absent if the template ends a reply with no special token.
    [[nodiscard]] std::optional<TokenId> stop() const { return stop_; }

private:
    /// How the assistant's turns are found in a rendering. None looks for their text, which a template may rewrite and
    /// a user may imitate.
    enum class Evidence : std::uint8_t {
        Markers,  ///< {% generation %}
        Passes,   ///< What the loop over the messages printed for each.
        Prefixes, ///< How the rendering grows with each message. It takes quadratic time.
    };

    void try_out(jinja::Values messages, const Tokenizer& tokenizer);
    [[nodiscard]] jinja::Rendering render(const jinja::Values& messages, const jinja::Value& tools,
                                          bool for_reply) const;
    void require_all_printed(const jinja::Values& messages, const jinja::Value& tools, std::string_view whole) const;
    [[nodiscard]] std::vector<jinja::Span> turns(const jinja::Rendering& whole, const jinja::Values& messages,
                                                 const jinja::Value& tools) const;
    [[nodiscard]] std::vector<jinja::Span> turns_by_prefixes(std::string_view whole, const jinja::Values& messages,
                                                             const jinja::Value& tools) const;
    [[nodiscard]] Index header_length(std::string_view turn) const;
    [[nodiscard]] Index reply_end(std::string_view text, jinja::Span reply) const;

    jinja::Template template_;
    jinja::Dict constants_;
    Evidence evidence_ = Evidence::Markers;
    std::string header_; ///< The start of a turn that the prompt supplies.
    std::optional<TokenId> stop_;
    std::vector<std::string> stop_texts_; ///< The turn's, then the model's others, with which a tool's call may end.
};

} // namespace vernier
