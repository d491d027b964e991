#include "engine/data/answers.h"

#include "engine/formats/json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// Null if it is no JSON. A model may write any depth of brackets, which JsonDocument refuses.
Json parsed_answer(const std::string& answer) {
    try {
        return Json::accept(answer) ? JsonDocument(answer, "").root().raw() : Json();
    } catch (const Error& /*is_too_deep*/) {
        return {};
    }
}

} // namespace

std::optional<Exchange> last_exchange(const Row& row) {
    if (row.answers) {
        return last_exchange(row.first(row.answers->rejected));
    }
    const auto is_target = [](std::int32_t label) { return label != no_label; };
    const auto end = std::find_if(row.labels.rbegin(), row.labels.rend(), is_target);
    const auto start = std::find_if_not(end, row.labels.rend(), is_target);
    if (start == row.labels.rend()) {
        return std::nullopt;
    }
    const Index prompt = row.labels.rend() - start;
    return Exchange{row.ids.first(prompt), row.ids.subspan(prompt, start - end)};
}

std::map<std::string, std::string> fields_of(const std::string& answer) {
    std::map<std::string, std::string> fields;
    if (const Json object = parsed_answer(answer); object.is_object()) {
        for (const auto& [key, value] : object.items()) {
            const bool is_whole = value.is_number_float() && std::abs(value.get<double>()) < 0x1p53 &&
                                  value == std::floor(value.get<double>());
            fields[key] = to_text(is_whole ? Json(value.get<Index>()) : value);
        }
    }
    return fields;
}

bool is_json_answer(const std::string& answer) {
    return parsed_answer(answer).is_structured();
}

void LabelCounts::add(const std::string& answer) {
    const auto count = [&](const std::string& field, const std::string& value) {
        if ((counts_.size() < most_labels || counts_.contains(field)) && counts_[field].size() <= most_labels) {
            ++counts_[field][value];
        }
    };
    const std::map<std::string, std::string> fields = fields_of(answer);
    for (const auto& [field, value] : fields) {
        count(field, label_of(value));
    }
    if (fields.empty()) {
        count("", answer);
    }
}

std::map<std::string, LabelCounts::Counts> LabelCounts::labels() const {
    std::map<std::string, Counts> found = counts_;
    std::erase_if(found, [](const auto& entry) {
        Index all = 0;
        for (const auto& [value, count] : entry.second) {
            all += count;
        }
        return entry.second.size() < 2 || entry.second.size() > most_labels || all < 2 * std::ssize(entry.second);
    });
    return found;
}

std::string label_of(const std::string& json) {
    return json.starts_with('"') ? Json::parse(json).get<std::string>() : json;
}

} // namespace vernier
