#pragma once

#include "engine/text/chat/companions.h"
#include "engine/text/chat/dialect.h"

namespace vernier {

/// Turns a conversation into text through a chat template, and finds the replies in that text.
class ChatFormat {
public:
    /// What the assistant writes. It leaves the turn's header out, and takes its stop token in.
    struct Reply {
        jinja::Span span;
        Index message; ///< -1 if that is not known.
    };

    struct Transcript {
        std::string text;
        std::vector<Reply> replies;  ///< Those that are learned, in order.
        Index dropped_reasoning = 0; ///< The replies whose reasoning the template cuts, or marks as no target.
    };

    /// `variables` join the special tokens. `system` is tried out with the template, unless it is empty.
    ChatFormat(jinja::Template source, const SpecialTokens& special, const Tokenizer& tokenizer,
               const jinja::Dict& variables, const std::string& system);

    /// Throws an Error if any piece of the conversation would be lost, other than earlier replies' reasoning.
    [[nodiscard]] Transcript transcript(const Conversation& conversation) const;
    [[nodiscard]] std::string prompt(const Conversation& conversation) const;
    [[nodiscard]] const jinja::Template& source() const { return dialect_.source(); }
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

    /// The messages whose reasoning is not learned.
    struct LostReasoning {
        std::set<Index> cut;
        std::set<Index> unmarked;
    };

    void find_stop(const SpecialTokens& special, const Tokenizer& tokenizer);
    /// The start of a turn that the prompt supplies. Empty if this evidence does not show the trial's turn.
    [[nodiscard]] std::optional<std::string> find_header(const OrderedJson& variables) const;
    [[nodiscard]] Transcript lay_out(const Conversation& conversation, std::string_view header) const;
    [[nodiscard]] LostReasoning audit(const Conversation& conversation, std::string_view header) const;
    [[nodiscard]] Transcript lay_out_with_reasoning(Conversation conversation, Index message,
                                                    std::string_view header) const;
    [[nodiscard]] std::vector<Reply> turns(const jinja::Rendering& whole, const Spelled& spelled) const;
    [[nodiscard]] std::vector<Reply> turns_by_prefixes(std::string_view whole, const Spelled& spelled) const;
    [[nodiscard]] Index reply_end(std::string_view text, jinja::Span reply) const;

    ChatDialect dialect_;
    Evidence evidence_ = Evidence::Markers;
    std::string header_;
    std::optional<TokenId> stop_;
    std::vector<std::string> stop_texts_; ///< The turn's, then the model's others, with which a tool's call may end.
};

} // namespace vernier
