#include "engine/data/records/preference_row.h"

#include <algorithm>

namespace vernier {
namespace {

bool carries_loss(std::int32_t label) {
    return label != no_label;
}

void append_tokens(const Row& from, Index first, Index end, PreferenceRow& to) {
    to.ids.insert(to.ids.end(), from.ids.begin() + first, from.ids.begin() + end);
    to.labels.insert(to.labels.end(), from.labels.begin() + first, from.labels.begin() + end);
}

Index shared_prompt(const Row& a, const Row& b) {
    return std::min({std::ranges::mismatch(a.ids, b.ids).in1 - a.ids.begin(),
                     std::ranges::find_if(a.labels, carries_loss) - a.labels.begin(),
                     std::ranges::find_if(b.labels, carries_loss) - b.labels.begin()});
}

void append_answer(const Row& sequence, std::string_view which, PreferenceRow& to) {
    const auto last = std::find_if(sequence.labels.rbegin(), sequence.labels.rend(), carries_loss);
    if (last != sequence.labels.rend()) {
        append_tokens(sequence, to.answers.chosen, sequence.labels.rend() - last, to);
    } else if (!sequence.ids.empty()) {
        throw bad_input("the {} answer has no reply of the assistant's", which);
    }
}

} // namespace

PreferenceRow join_answers(const Row& chosen, const Row& rejected) {
    const Row& first = chosen.ids.empty() ? rejected : chosen;
    const Index prompt = shared_prompt(first, rejected.ids.empty() ? chosen : rejected);
    if (prompt == 0) {
        throw bad_input("there is no prompt before the answer");
    }
    PreferenceRow joined{.answers = {static_cast<std::int32_t>(prompt)}};
    append_tokens(first, 0, prompt, joined);
    append_answer(chosen, "chosen", joined);
    joined.answers.rejected = static_cast<std::int32_t>(joined.ids.size());
    append_answer(rejected, "rejected", joined);
    return joined;
}

PreferenceRow mismatched(const Row& prompt_of, const Row& answer_of, Index most_tokens) {
    const std::int32_t prompt = prompt_of.answers.value_or(Answers{}).chosen;
    const Index start = answer_of.answers.value_or(Answers{}).chosen;
    PreferenceRow joined;
    append_tokens(prompt_of, 0, prompt, joined);
    append_tokens(answer_of, start, std::min(std::ssize(answer_of.ids), start + most_tokens - prompt), joined);
    joined.answers = {prompt, static_cast<std::int32_t>(joined.ids.size())};
    return joined;
}

} // namespace vernier
