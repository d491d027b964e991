#pragma once

#include "engine/text/chat/conversation.h"
#include "engine/text/jinja/template.h"

namespace vernier {

/// A conversation as one template is given it.
struct Spelled {
    jinja::Values messages;
    jinja::Dict variables; ///< All but the messages.
    /// The messages, and then the results of tools that lie inside them.
    jinja::Values watched;
};

/// A chat template, with how it wants to be given what templates disagree on. That is found by trying it out.
class ChatDialect {
public:
    /// What is said in a trial. No template has it, and no change of case alters it.
    static constexpr const char* trial_reply = "7305918264";

    /// `system` is part of each trial, unless it is empty. Throws an Error if the template prints no reply.
    ChatDialect(jinja::Template source, jinja::Dict constants, std::string system);

    [[nodiscard]] const jinja::Template& source() const { return template_; }
    /// A question and the trial's reply.
    [[nodiscard]] Conversation trial() const;
    [[nodiscard]] Spelled spell(const Conversation& conversation) const;
    /// Of the first `count` messages.
    [[nodiscard]] jinja::Rendering render(const Spelled& spelled, Index count, bool for_reply) const;
    [[nodiscard]] jinja::Rendering render(const Spelled& spelled) const {
        return render(spelled, std::ssize(spelled.messages), false);
    }

    /// Between the template's own tags, or else <think> and </think>.
    [[nodiscard]] std::string enclose(std::string_view reasoning) const;
    /// The tag that closes reasoning which is written into a reply's content. Empty, at its start, if there is none.
    [[nodiscard]] std::string_view end_of_reasoning(std::string_view content) const;

private:
    [[nodiscard]] OrderedJson spell(const Message& message) const;
    /// Empty if the template refuses it.
    [[nodiscard]] std::string try_to_print(const Conversation& conversation) const;
    void try_replies();
    void try_calls();
    void try_reasoning();

    jinja::Template template_;
    jinja::Dict constants_;
    std::string system_;
    bool needs_tools_ = false;
    bool takes_parts_ = false;         ///< And no string, as content.
    bool takes_argument_text_ = false; ///< And no object.
    bool call_lacks_content_ = false;  ///< It knows a call by content that is null.
    bool takes_reasoning_ = false;     ///< Apart from the content.
    std::string before_reasoning_ = "<think>\n";
    std::string after_reasoning_ = "\n</think>\n\n";
};

} // namespace vernier
