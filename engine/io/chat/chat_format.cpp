#include "engine/io/chat/chat_format.h"

#include "engine/core/strings.h"
#include "engine/io/chat/conversation.h"
#include "engine/io/jinja/python_string.h"

#include <algorithm>
#include <set>

namespace vernier {
namespace {

using jinja::Span;
constexpr std::size_t npos = std::string_view::npos;

std::string_view part_of(std::string_view text, Span span) {
    return text.substr(span.begin, span.end - span.begin);
}

Index common_length(std::string_view a, std::string_view b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

/// "<think>" and "</think>" share a "<", which belongs to no header.
std::string_view without_open_tag(std::string_view text) {
    const std::size_t last = text.find_last_of("<>");
    return last != npos && text[last] == '<' ? text.substr(0, last) : text;
}

/// A pass within another takes its text from it, as when a tool's result is printed in the midst of a reply.
std::vector<Span> turns_by_passes(const jinja::Rendering& whole, const jinja::Values& messages) {
    std::vector<jinja::Rendering::Pass> parts; // In order, and with no overlap.
    for (const jinja::Rendering::Pass& pass : whole.passes) {
        const auto inner =
            std::ranges::lower_bound(parts, pass.span.begin, {}, [](const auto& part) { return part.span.begin; });
        std::vector<jinja::Rendering::Pass> others;
        std::copy_if(inner, parts.end(), std::back_inserter(others),
                     [&](const auto& part) { return part.item != pass.item; });
        parts.erase(inner, parts.end());
        Index begin = pass.span.begin;
        for (const jinja::Rendering::Pass& other : others) {
            if (begin < other.span.begin) {
                parts.push_back({{begin, other.span.begin}, pass.item});
            }
            parts.push_back(other);
            begin = other.span.end;
        }
        parts.push_back({{begin, pass.span.end}, pass.item});
    }
    std::vector<Span> turns;
    for (const auto& [span, item] : parts) {
        if (has_role(messages[item], "assistant") && !jinja::strip_left(part_of(whole.text, span)).empty()) {
            turns.push_back(span);
        }
    }
    return turns;
}

/// Some vocabularies have added tokens of white space, and those stop nothing.
std::optional<TokenId> first_added_token(const Tokenizer& tokenizer, std::string_view text, Index from) {
    const std::vector<TokenId> ids = tokenizer.encode_marked(text, std::span(&from, 1));
    const auto found = std::find_if(ids.begin() + from, ids.end(), [&](TokenId id) {
        return tokenizer.is_added(id) && !jinja::strip_left(tokenizer.spelling(id)).empty();
    });
    return found == ids.end() ? std::nullopt : std::optional(*found);
}

} // namespace

ChatFormat::ChatFormat(jinja::Template source, const SpecialTokens& special, const Tokenizer& tokenizer,
                       const std::string& system)
    : template_(std::move(source)) {
    for (const auto& [name, token] : special.by_name) {
        constants_.set(name, token);
    }
    constants_.set("documents", jinja::none);
    try_out(system.empty() ? jinja::Values() : jinja::Values{make_message("system", system)}, tokenizer);
    if (stop_) {
        stop_texts_.emplace_back(tokenizer.spelling(*stop_));
        for (const TokenId id : special.stop_ids) {
            if (tokenizer.is_added(id) && !tokenizer.spelling(id).empty()) {
                stop_texts_.emplace_back(tokenizer.spelling(id));
            }
        }
    }
}

void ChatFormat::try_out(jinja::Values messages, const Tokenizer& tokenizer) {
    constexpr std::string_view reply = "7305918264"; // No template has it, and no change of case alters it.
    messages.push_back(make_message("user", "Hello"));
    const std::string asked = prompt(messages);
    messages.push_back(make_message("assistant", reply));
    const jinja::Rendering whole = render(messages, jinja::none, false);
    const auto reply_begin = static_cast<Index>(whole.text.rfind(reply));
    if (reply_begin < 0) {
        throw bad_input("{}: the template does not print what the assistant says", template_.name());
    }
    stop_ = first_added_token(tokenizer, whole.text, reply_begin + std::ssize(reply));

    for (const Evidence evidence : {Evidence::Markers, Evidence::Passes, Evidence::Prefixes}) {
        evidence_ = evidence;
        for (const Span turn : turns(whole, messages, jinja::none)) {
            if (turn.begin <= reply_begin && reply_begin < turn.end) {
                // The prompt may part from the rendering earlier, if the template treats its last message otherwise.
                const Index shared = common_length(asked, whole.text);
                const Index end = shared < turn.begin ? reply_begin : std::min(shared, reply_begin);
                header_ = without_open_tag(part_of(whole.text, {turn.begin, end}));
                return;
            }
        }
    }
    throw bad_input("{}: the assistant's turn cannot be found; mark it with {{% generation %}}", template_.name());
}

jinja::Rendering ChatFormat::render(const jinja::Values& messages, const jinja::Value& tools, bool for_reply) const {
    jinja::Dict variables = constants_;
    variables.set("messages", messages);
    variables.set("tools", tools);
    variables.set("add_generation_prompt", for_reply);
    return template_.render(variables, messages);
}

std::string ChatFormat::prompt(const jinja::Values& messages) const {
    return render(messages, jinja::none, true).text;
}

ChatFormat::Transcript ChatFormat::transcript(const jinja::Values& messages, const jinja::Value& tools) const {
    if (tools.is_true() && !template_.mentions("tools")) {
        throw bad_input("{}: the conversation has tools, which the template would leave out", template_.name());
    }
    jinja::Rendering whole = render(messages, tools, false);
    require_all_printed(messages, tools, whole.text);
    std::vector<Span> replies;
    for (Span reply : turns(whole, messages, tools)) {
        reply.begin =
            std::max(reply.begin + header_length(part_of(whole.text, reply)), replies.empty() ? 0 : replies.back().end);
        if (reply.begin <= reply.end) {
            replies.push_back({reply.begin, reply_end(whole.text, reply)});
        }
    }
    return {std::move(whole.text), std::move(replies)};
}

/// Many templates pass over a role that they do not know, or content that is no string. So the first message of each
/// unusual kind is changed, which must change the text.
void ChatFormat::require_all_printed(const jinja::Values& messages, const jinja::Value& tools,
                                     std::string_view whole) const {
    std::set<std::pair<std::string, bool>> tried{{"system", true}, {"user", true}, {"assistant", true}};
    for (std::size_t i = 0; i < messages.size(); ++i) {
        const jinja::Value* content = messages[i].dict().find("content");
        const std::string role(messages[i].dict().find("role")->text());
        if (content == nullptr || !content->is_true() || !tried.emplace(role, content->is_text()).second) {
            continue;
        }
        jinja::Values changed = messages;
        changed[i] = with_other_content(messages[i]);
        if (render(changed, tools, false).text == whole) {
            throw bad_input("messages[{}]: {} leaves it out; {}", i, template_.name(),
                            content->is_text()
                                ? fmt::format("its role is '{}', and not system, user or assistant", excerpt(role))
                                : "give its content as a string");
        }
    }
}

std::vector<Span> ChatFormat::turns(const jinja::Rendering& whole, const jinja::Values& messages,
                                    const jinja::Value& tools) const {
    if (evidence_ == Evidence::Markers) {
        return whole.generations;
    }
    return evidence_ == Evidence::Passes ? turns_by_passes(whole, messages)
                                         : turns_by_prefixes(whole.text, messages, tools);
}

std::vector<Span> ChatFormat::turns_by_prefixes(std::string_view whole, const jinja::Values& messages,
                                                const jinja::Value& tools) const {
    const auto length_of_first = [&](Index count, bool for_reply) {
        const std::string part =
            render(jinja::Values(messages.begin(), messages.begin() + count), tools, for_reply).text;
        if (!whole.starts_with(part)) {
            throw bad_input("{}: the template rewrites earlier turns and prints none in a loop, so the assistant's "
                            "cannot be found; mark them with {{% generation %}}",
                            template_.name());
        }
        return std::ssize(part);
    };
    std::vector<Span> found;
    for (Index i = 0; i < std::ssize(messages); ++i) {
        if (has_role(messages[i], "assistant")) {
            const Index begin = length_of_first(i, true);
            found.push_back({begin, std::max(begin, length_of_first(i + 1, false))});
        }
    }
    return found;
}

Index ChatFormat::header_length(std::string_view turn) const {
    if (const std::size_t at = jinja::find_text(turn, header_); at != npos) {
        return static_cast<Index>(at + header_.size());
    }
    // An earlier turn may lack the header's end, such as a tag that opens the reasoning.
    return static_cast<Index>(turn.substr(0, common_length(turn, header_)).find_last_of("\n>") + 1);
}

Index ChatFormat::reply_end(std::string_view text, Span reply) const {
    const std::string_view body = jinja::strip_right(part_of(text, reply));
    const Index body_end = reply.begin + std::ssize(body);
    if (std::ranges::any_of(stop_texts_, [&](const std::string& stop) { return body.ends_with(stop); })) {
        return body_end;
    }
    const std::string_view after = jinja::strip_left(text.substr(body_end));
    for (const std::string& stop : stop_texts_) {
        if (after.starts_with(stop)) {
            return std::ssize(text) - std::ssize(after) + std::ssize(stop);
        }
    }
    const std::size_t last_stop = stop_texts_.empty() ? npos : body.rfind(stop_texts_.front());
    return last_stop == npos ? body_end : reply.begin + static_cast<Index>(last_stop + stop_texts_.front().size());
}

} // namespace vernier
