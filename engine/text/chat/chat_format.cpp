#include "engine/text/chat/chat_format.h"

#include "engine/core/strings.h"
#include "engine/text/chat/tracer.h"
#include "engine/text/jinja/python_string.h"

#include <algorithm>
#include <array>
#include <functional>

namespace vernier {
namespace {

using jinja::Span;
using Reply = ChatFormat::Reply;
using Piece = Tracer::Piece;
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

bool is_assistants(const Spelled& spelled, Index item) {
    return item < std::ssize(spelled.messages) && spelled.messages[item].dict().find("role")->text() == "assistant";
}

/// Null if the offset lies in none.
const Reply* reply_at(const std::vector<Reply>& replies, Index offset) {
    const auto found = std::ranges::upper_bound(replies, offset, {}, [](const Reply& reply) { return reply.span.end; });
    return found != replies.end() && found->span.begin <= offset ? &*found : nullptr;
}

/// A pass within another takes its text from it, as when a tool's result is printed in the midst of a reply.
std::vector<Reply> turns_by_passes(const jinja::Rendering& whole, const Spelled& spelled) {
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
    std::vector<Reply> turns;
    for (const auto& [span, item] : parts) {
        if (is_assistants(spelled, item) && !jinja::strip_left(part_of(whole.text, span)).empty()) {
            turns.push_back({span, item});
        }
    }
    return turns;
}

std::vector<Reply> turns_by_markers(const jinja::Rendering& whole, const Spelled& spelled) {
    const std::vector<Reply> passes = turns_by_passes(whole, spelled);
    std::vector<Reply> turns;
    for (const Span span : whole.generations) {
        const Reply* pass = reply_at(passes, span.begin);
        turns.push_back({span, pass != nullptr ? pass->message : -1});
    }
    return turns;
}

Index header_length(std::string_view turn, std::string_view header) {
    if (const std::size_t at = jinja::find_text(turn, header); at != npos) {
        return static_cast<Index>(at + header.size());
    }
    // An earlier turn may lack the header's end, such as a tag that opens the reasoning.
    return static_cast<Index>(turn.substr(0, common_length(turn, header)).find_last_of("\n>") + 1);
}

/// The tags that a template prints, around an offset, for a reply that has no reasoning.
Span empty_reasoning_at(std::string_view text, Index offset) {
    std::string_view before = text.substr(0, offset);
    std::string_view after = text.substr(offset);
    for (const std::string_view tag : {"</think>", "<think>"}) {
        if (const std::string_view rest = jinja::strip_right(before); rest.ends_with(tag)) {
            before = rest.substr(0, rest.size() - tag.size());
        }
    }
    for (const std::string_view tag : {"<think>", "</think>"}) {
        if (const std::string_view rest = jinja::strip_left(after); rest.starts_with(tag)) {
            after = jinja::strip_left(rest.substr(tag.size()));
        }
    }
    return {std::ssize(before), std::ssize(text) - std::ssize(after)};
}

std::string describe(const Piece& piece, const Conversation& conversation) {
    if (piece.kind == Piece::Kind::Tool) {
        return "the conversation has tools";
    }
    constexpr std::array kinds{"content", "reasoning", "a call", "a tool's result"};
    const Message& message = conversation.messages[piece.message];
    return fmt::format("{}the {} message has {}", message.place < 0 ? "" : fmt::format("messages[{}]: ", message.place),
                       excerpt(message.role), kinds.at(static_cast<std::size_t>(piece.kind)));
}

jinja::Dict constants_of(const SpecialTokens& special, const jinja::Dict& variables) {
    jinja::Dict constants;
    for (const auto& [name, token] : special.by_name) {
        constants.set(name, token);
    }
    constants.set("documents", jinja::none);
    for (const auto& [name, value] : variables.entries()) {
        constants.set(name, value);
    }
    return constants;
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
                       const jinja::Dict& variables, const std::string& system)
    : dialect_(std::move(source), constants_of(special, variables), system) {
    find_stop(special, tokenizer);
    for (const Evidence evidence : {Evidence::Markers, Evidence::Passes, Evidence::Prefixes}) {
        evidence_ = evidence;
        if (const std::optional<std::string> header = find_header(OrderedJson::object())) {
            header_ = *header;
            return;
        }
    }
    throw bad_input("{}: the assistant's turn cannot be found; mark it with {{% generation %}}",
                    dialect_.source().name());
}

void ChatFormat::find_stop(const SpecialTokens& special, const Tokenizer& tokenizer) {
    constexpr std::string_view reply = ChatDialect::trial_reply;
    const std::string text = dialect_.render(dialect_.spell(dialect_.trial())).text;
    stop_ = first_added_token(tokenizer, text, static_cast<Index>(text.rfind(reply) + reply.size()));
    if (stop_) {
        stop_texts_.emplace_back(tokenizer.spelling(*stop_));
        for (const TokenId id : special.stop_ids) {
            if (tokenizer.is_added(id) && !tokenizer.spelling(id).empty()) {
                stop_texts_.emplace_back(tokenizer.spelling(id));
            }
        }
    }
}

std::optional<std::string> ChatFormat::find_header(const OrderedJson& variables) const {
    Conversation trial = dialect_.trial();
    trial.variables = variables;
    const Spelled spelled = dialect_.spell(trial);
    const std::string asked = dialect_.render(spelled, std::ssize(spelled.messages) - 1, true).text;
    const jinja::Rendering whole = dialect_.render(spelled);
    const auto reply_begin = static_cast<Index>(whole.text.rfind(ChatDialect::trial_reply));
    const std::vector<Reply> found = turns(whole, spelled);
    const Reply* turn = reply_at(found, reply_begin);
    if (turn == nullptr) {
        return std::nullopt;
    }
    // The prompt may part from the rendering earlier, if the template treats its last message otherwise.
    const Index shared = common_length(asked, whole.text);
    const Index end = shared < turn->span.begin ? reply_begin : std::min(shared, reply_begin);
    return std::string(without_open_tag(part_of(whole.text, {turn->span.begin, end})));
}

std::string ChatFormat::prompt(const Conversation& conversation) const {
    return dialect_.render(dialect_.spell(conversation), std::ssize(conversation.messages), true).text;
}

ChatFormat::Transcript ChatFormat::transcript(const Conversation& conversation) const {
    const std::vector<Message>& messages = conversation.messages;
    const std::string header =
        conversation.variables.empty() ? header_ : find_header(conversation.variables).value_or(header_);
    auto [dropped, unmarked] = audit(conversation, header);
    const Index last = std::find_if(messages.rbegin(), messages.rend(), std::mem_fn(&Message::is_target)).base() -
                       messages.begin() - 1;
    Transcript result =
        dropped.erase(last) > 0 ? lay_out_with_reasoning(conversation, last, header) : lay_out(conversation, header);
    dropped.merge(unmarked);
    result.dropped_reasoning += std::ranges::count_if(dropped, [&](Index i) { return messages[i].is_target; });
    return result;
}

ChatFormat::Transcript ChatFormat::lay_out(const Conversation& conversation, std::string_view header) const {
    const Spelled spelled = dialect_.spell(conversation);
    jinja::Rendering whole = dialect_.render(spelled);
    std::vector<Reply> replies;
    for (auto [span, message] : turns(whole, spelled)) {
        span.begin += whole.generations.empty() ? header_length(part_of(whole.text, span), header) : 0;
        span.begin = std::max(span.begin, replies.empty() ? 0 : replies.back().span.end);
        if (span.begin <= span.end && (message < 0 || conversation.messages[message].is_target)) {
            replies.push_back({{span.begin, reply_end(whole.text, span)}, message});
        }
    }
    return {std::move(whole.text), std::move(replies)};
}

ChatFormat::LostReasoning ChatFormat::audit(const Conversation& conversation, std::string_view header) const {
    const Tracer tracer(conversation, dialect_);
    const Transcript traced = lay_out(tracer.numbered(), header);
    LostReasoning lost;
    for (const Piece& piece : tracer.find_in(traced.text)) {
        const Message* message = piece.message < 0 ? nullptr : &conversation.messages[piece.message];
        const bool is_replied = message != nullptr && message->role == "assistant" && piece.kind != Piece::Kind::Result;
        if (piece.seen.empty() && is_replied && piece.kind == Piece::Kind::Reasoning) {
            lost.cut.insert(piece.message);
            continue;
        }
        if (piece.seen.empty()) {
            throw bad_input("{}, which the template would leave out ({}); give one that prints it as --chat-template, "
                            "or take it out of the data",
                            describe(piece, conversation), source().name());
        }
        const bool is_learned =
            std::ranges::any_of(piece.seen, [&](Index at) { return reply_at(traced.replies, at) != nullptr; });
        const bool is_wanted = is_replied && message->is_target;
        if (!is_learned && piece.kind == Piece::Kind::Reasoning) {
            lost.unmarked.insert(piece.message);
        }
        // Marks win, except over the record's own wish that a reply is not learned.
        if (is_learned != is_wanted && (evidence_ != Evidence::Markers || (is_replied && is_learned))) {
            throw bad_input("{}, which the template prints {} a reply that is learned ({}); mark each reply in it with "
                            "{{% generation %}}",
                            describe(piece, conversation), is_learned ? "inside" : "outside", source().name());
        }
    }
    return lost;
}

/// Templates cut reasoning because they are written for a chat's history. The model still has to write it, so it goes
/// back where the model would write it: at the reply's start.
ChatFormat::Transcript ChatFormat::lay_out_with_reasoning(Conversation conversation, Index message,
                                                          std::string_view header) const {
    Message& reply = conversation.messages[message];
    auto& content = reply.content.get_ref<std::string&>();
    const std::string_view tag = dialect_.end_of_reasoning(content);
    const std::string_view answer = std::string_view(content).substr(tag.data() - content.data() + tag.size());
    const std::size_t length = tag.empty() ? 0 : content.size() - jinja::strip_left(answer).size();
    const std::string reasoning =
        (reply.reasoning.empty() ? "" : dialect_.enclose(reply.reasoning)) + content.substr(0, length);
    content.erase(0, length);
    reply.reasoning.clear();

    Transcript result = lay_out(conversation, header);
    const auto own = std::ranges::find_if(result.replies, [&](const Reply& each) {
        return each.message == message || (each.message < 0 && &each == &result.replies.back());
    });
    if (own == result.replies.end()) {
        result.dropped_reasoning = 1;
        return result;
    }
    const Span place = empty_reasoning_at(std::string_view(result.text).substr(0, own->span.end), own->span.begin);
    result.text.replace(place.begin, place.end - place.begin, reasoning);
    const Index growth = std::ssize(reasoning) - (place.end - place.begin);
    std::for_each(own, result.replies.end(),
                  [&](Reply& each) { each.span = {each.span.begin + growth, each.span.end + growth}; });
    own->span.begin = std::max(place.begin, own == result.replies.begin() ? 0 : std::prev(own)->span.end);
    return result;
}

std::vector<Reply> ChatFormat::turns(const jinja::Rendering& whole, const Spelled& spelled) const {
    if (evidence_ == Evidence::Markers || !whole.generations.empty()) {
        return turns_by_markers(whole, spelled);
    }
    return evidence_ == Evidence::Passes ? turns_by_passes(whole, spelled) : turns_by_prefixes(whole.text, spelled);
}

std::vector<Reply> ChatFormat::turns_by_prefixes(std::string_view whole, const Spelled& spelled) const {
    const auto length_of_first = [&](Index count, bool for_reply) {
        const std::string part = dialect_.render(spelled, count, for_reply).text;
        if (!whole.starts_with(part)) {
            throw bad_input("{}: the template rewrites earlier turns and prints none in a loop, so the assistant's "
                            "cannot be found; mark them with {{% generation %}}",
                            source().name());
        }
        return std::ssize(part);
    };
    std::vector<Reply> found;
    for (Index i = 0; i < std::ssize(spelled.messages); ++i) {
        if (is_assistants(spelled, i)) {
            const Index begin = length_of_first(i, true);
            found.push_back({{begin, std::max(begin, length_of_first(i + 1, false))}, i});
        }
    }
    return found;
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
    const std::size_t last_stop =
        stop_texts_.empty() || evidence_ == Evidence::Markers ? npos : body.rfind(stop_texts_.front());
    return last_stop == npos ? body_end : reply.begin + static_cast<Index>(last_stop + stop_texts_.front().size());
}

} // namespace vernier
