#pragma once

#include "engine/data/dataset.h"

#include <map>
#include <string>

namespace vernier {

struct Exchange {
    std::span<const std::int32_t> prompt;
    std::span<const std::int32_t> answer; ///< With its stop token.
};

/// A row's last run of targets, and all before it. Empty if it has no targets, or nothing but those, like a text.
std::optional<Exchange> last_exchange(const Row& row);

/// The members of an answer that is a JSON object, each as JSON in one spelling. Any other answer has none.
std::map<std::string, std::string> fields_of(const std::string& answer);
/// Whether it is a JSON object or array, and nothing else.
bool is_json_answer(const std::string& answer);

/// How often each answer, or each value of a field, occurs. It gives up on any that takes many values, and so is no
/// label.
class LabelCounts {
public:
    using Counts = std::map<std::string, Index>;
    static constexpr std::size_t most_labels = 32;

    void add(const std::string& answer);
    /// By field, or under an empty name for the whole answer. Each has several values, which mostly occur again.
    [[nodiscard]] std::map<std::string, Counts> labels() const;

private:
    std::map<std::string, Counts> counts_;
};

/// A string of JSON without its quotes. Any other value stays as it is.
std::string label_of(const std::string& json);

} // namespace vernier
