#include "tests/fuzz/mutator.h"

#include "tests/fuzz/files.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace vernier::fuzz {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array edge_numbers{"0",
                                  "1",
                                  "2",
                                  "3",
                                  "-1",
                                  "7",
                                  "255",
                                  "65536",
                                  "1000000",
                                  "1073741824",
                                  "2147483647",
                                  "2147483648",
                                  "4294967296",
                                  "1152921504606846976",
                                  "9223372036854775807",
                                  "-9223372036854775808",
                                  "18446744073709551615",
                                  "0.5",
                                  "1e-320",
                                  "1e-30",
                                  "1e30",
                                  "1.7e308",
                                  "-1.7e308"};
constexpr std::array empty_values{"null", "true", "false", "\"\"", "[]", "{}", "[[]]", "[null]"};
constexpr std::array odd_tokens{"\n", "\r", "\"", "'", "\\", "\xFF", "\xE4\xB8", "\u00E9", "\U0001F600", " ", ","};

bool is_in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Words, numbers and single other bytes, which together are the text.
std::vector<std::string> tokens_of(std::string_view text) {
    std::vector<std::string> tokens;
    for (const char c : text) {
        if (tokens.empty() || !is_in_word(c) || !is_in_word(tokens.back().back())) {
            tokens.emplace_back();
        }
        tokens.back() += c;
    }
    return tokens;
}

/// Discarded if the text is no JSON, or nests too deeply to be walked.
Json parsed(std::string_view text) {
    constexpr int deepest = 50;
    return Json::parse(
        text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth < deepest; }, false);
}

std::string dumped(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void collect_members(const Json& value, std::set<std::pair<std::string, std::string>>& members) {
    if (value.is_structured()) {
        for (const auto& item : value.items()) {
            members.emplace(item.key(), dumped(item.value()));
            collect_members(item.value(), members);
        }
    }
}

} // namespace

Mutator::Mutator(const std::vector<std::string>& samples) {
    std::set<std::string> words(odd_tokens.begin(), odd_tokens.end());
    std::set<std::pair<std::string, std::string>> members{{"unknown", "0"}};
    for (const std::string& sample : samples) {
        const std::vector<std::string> tokens = tokens_of(sample);
        words.insert(tokens.begin(), tokens.end());
        collect_members(parsed(parts_of(sample).first), members);
    }
    words_.assign(words.begin(), words.end());
    members_.assign(members.begin(), members.end());
}

std::string Mutator::mutate(std::string_view input, std::uint64_t seed) {
    random_.seed(seed);
    const auto [first, second] = parts_of(input);
    const std::string rest(input.substr(first.size()));
    if (!second.empty() && below(2) == 0) {
        return joined(std::string(first), mutate(second, random_()));
    }
    return (below(8) > 0 ? mutate_json(first) : mutate_tokens(first)) + rest;
}

/// It walks down from the root, so that a short member is as likely to change as a vocabulary is.
std::string Mutator::mutate_json(std::string_view text) {
    Json root = parsed(text);
    if (!root.is_structured() || root.empty()) {
        return mutate_tokens(text);
    }
    Json* parent = &root;
    const auto any_child = [&] { return std::next(parent->begin(), static_cast<Index>(below(parent->size()))); };
    auto child = any_child();
    while (child->is_structured() && !child->empty() && below(8) > 0) {
        parent = &*child;
        child = any_child();
    }
    const auto& [key, value] = one_of(members_);
    const std::size_t choice = below(10);
    if (choice == 0) {
        parent->erase(child);
    } else if (choice == 1 && parent->is_object()) {
        (*parent)[key] = parsed(value);
    } else if (choice == 1) {
        parent->push_back(Json(*child));
    } else if (choice == 2) {
        *child = parsed(one_of(empty_values));
    } else if (choice == 3) {
        *child = Json(*any_child());
    } else if (choice > 4 && child->is_number()) {
        *child = parsed(other_number(dumped(*child)));
    } else if (choice > 4 && child->is_string()) {
        *child = mutate_tokens(child->get<std::string>());
    } else {
        *child = parsed(value);
    }
    return dumped(root);
}

std::string Mutator::mutate_tokens(std::string_view text) {
    std::vector<std::string> tokens = tokens_of(text);
    if (tokens.empty()) {
        return one_of(words_);
    }
    const std::size_t at = below(tokens.size());
    const std::size_t end = std::min(tokens.size(), at + 1 + below(12));
    const std::string stretch = fmt::to_string(fmt::join(std::span(tokens).subspan(at, end - at), ""));
    const std::size_t choice = below(6);
    if (choice == 0) {
        std::ranges::fill(std::span(tokens).subspan(at, end - at), "");
    } else if (choice == 1) {
        tokens[below(tokens.size())] += stretch;
    } else if (choice == 2) {
        tokens[at] += one_of(words_);
    } else {
        const bool is_number = std::isdigit(static_cast<unsigned char>(tokens[at].front())) != 0;
        tokens[at] = is_number ? other_number(tokens[at]) : one_of(words_);
    }
    return fmt::to_string(fmt::join(tokens, ""));
}

std::string Mutator::other_number(std::string_view number) {
    const Json value = parsed(number);
    if (value.is_number_unsigned() && below(3) == 0) {
        const auto whole = value.get<std::uint64_t>();
        return std::to_string(one_of(std::array{whole + 1, whole - 1, whole * 2, whole / 2}));
    }
    return one_of(edge_numbers);
}

} // namespace vernier::fuzz
