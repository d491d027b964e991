#include "engine/data/data_findings.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"

#include <algorithm>

namespace vernier {
namespace {

constexpr Index lopsided_ratio = 5;

struct RowPrint {
    std::size_t prompt; ///< Of a text, all of it.
    std::uint32_t answer;
    std::uint32_t row;

    auto operator<=>(const RowPrint&) const = default;
};

RowPrint print_of(const Row& row) {
    const auto hash = [](std::span<const std::int32_t> ids) {
        return std::hash<std::string_view>{}({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
    };
    const Exchange exchange = row.answers
                                  ? Exchange{row.ids.first(row.answers->chosen), row.ids.subspan(row.answers->chosen)}
                                  : last_exchange(row).value_or(Exchange{row.ids});
    return {hash(exchange.prompt), static_cast<std::uint32_t>(hash(exchange.answer)),
            static_cast<std::uint32_t>(row.index + 1)};
}

void count_repeat(DataFindings::Repeats& repeats, Index row, Index earlier) {
    if (repeats.count++ == 0 || row < repeats.row) {
        repeats.row = row;
        repeats.earlier = earlier;
    }
}

/// The rarest, and the commonest.
auto extremes_of(const LabelCounts::Counts& counts) {
    return std::ranges::minmax_element(counts, {}, &LabelCounts::Counts::value_type::second);
}

} // namespace

DataFindings examine_data(const Dataset& data, const Dataset& validation,
                          const std::function<std::string(std::span<const std::int32_t>)>& decode) {
    constexpr std::size_t longest_label = 256; // Tokens of an answer.
    DataFindings found{std::min(data.size(), DataFindings::most_rows), data.size() > DataFindings::most_rows};
    std::vector<RowPrint> prints;
    prints.reserve(found.examined);
    LabelCounts labels;
    data.for_each([&](const Row& row) {
        if (row.index < found.examined) {
            prints.push_back(print_of(row));
            if (const std::optional<Exchange> exchange = last_exchange(row);
                decode && exchange && exchange->answer.size() <= longest_label) {
                labels.add(trimmed(decode(exchange->answer)));
            }
        }
    });
    std::ranges::sort(prints);
    for (std::size_t i = 1; i < prints.size(); ++i) {
        if (const RowPrint &a = prints[i - 1], &b = prints[i]; a.prompt == b.prompt) {
            count_repeat(a.answer == b.answer ? found.duplicates : found.conflicts, std::max(a.row, b.row),
                         std::min(a.row, b.row));
        }
    }
    if (data.size() > 0 && data[0].answers) {
        found.conflicts = {}; // To differ is what the answers of preferences are for.
    }
    validation.for_each([&](const Row& row) {
        const RowPrint print = print_of(row);
        if (const auto same = std::ranges::equal_range(prints, print.prompt, {}, &RowPrint::prompt); !same.empty()) {
            count_repeat(found.overlap, print.row, same.front().row);
        }
    });
    found.lopsided = labels.labels();
    std::erase_if(found.lopsided, [](const auto& entry) {
        const auto [rarest, commonest] = extremes_of(entry.second);
        return commonest->second < lopsided_ratio * rarest->second;
    });
    return found;
}

std::vector<std::string> DataFindings::describe() const {
    std::vector<std::string> sentences;
    const auto tell = [&](const Repeats& repeats, std::string_view what, std::string_view of_earlier) {
        if (repeats.count > 0) {
            sentences.push_back(fmt::format("{}: {}. The first is row {}, with {}row {}.", what,
                                            format_count(repeats.count), repeats.row, of_earlier, repeats.earlier));
        }
    };
    tell(duplicates, "Rows that repeat another, and so count more", "");
    tell(conflicts, "Rows that give another answer to the same prompt", "");
    tell(overlap, "Validation rows whose prompt is trained on, which flatters their scores", "training ");
    for (const auto& [field, counts] : lopsided) {
        const auto [rarest, commonest] = extremes_of(counts);
        sentences.push_back(
            fmt::format("{} lopsided, so the rare ones may not be learned: '{}' has {} rows, and '{}' {}.",
                        field.empty() ? "The answers are" : fmt::format("The values of '{}' are", excerpt(field)),
                        excerpt(commonest->first), format_count(commonest->second), excerpt(rarest->first),
                        format_count(rarest->second)));
    }
    if (is_partial) {
        sentences.push_back(fmt::format("Only the first {} rows were compared.", format_count(examined)));
    }
    return sentences;
}

} // namespace vernier
