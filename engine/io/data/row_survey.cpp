#include "engine/io/data/row_survey.h"

#include "engine/core/meter.h"
#include "engine/core/units.h"
#include "engine/io/digest.h"

namespace vernier {

Index RowSurvey::length_at(double share) const {
    Index seen = 0;
    for (const auto& [length, count] : lengths) {
        seen += count;
        if (static_cast<double>(seen) >= share * static_cast<double>(rows)) {
            return length;
        }
    }
    return 0;
}

RowSurvey survey_rows(const Dataset& data, Monitor& monitor) {
    constexpr Index rows_between_reports = 4096;
    Meter meter(monitor, "count", Progress::Unit::Rows, data.size());
    RowSurvey survey{.rows = data.size()};
    Digest hash;
    data.for_each([&](const Row& row) {
        if ((row.index + 1) % rows_between_reports == 0) {
            monitor.throw_if_stopped();
            meter.advance(rows_between_reports);
        }
        const Index length = std::ssize(row.ids);
        hash.add(std::as_bytes(std::span(&length, 1))).add(std::as_bytes(row.ids)).add(std::as_bytes(row.labels));
        const Index targets = row.targets();
        survey.tokens += length;
        survey.targets += targets;
        survey.longest_row = std::max(survey.longest_row, length);
        if (targets == 0 && survey.idle_rows++ == 0) {
            survey.first_idle_row = row.index + 1;
        }
        const Row whole = data.whole(row.index);
        ++survey.lengths[std::ssize(whole.ids)];
        if (std::ssize(whole.ids) > length) {
            ++survey.lost.rows;
            survey.lost.tokens += std::ssize(whole.ids) - length;
            survey.lost.targets += whole.targets() - targets;
        }
    });
    survey.digest = hash.finish();
    return survey;
}

std::string describe_truncation(const RowSurvey& survey) {
    if (survey.lost.rows == 0) {
        return "";
    }
    return fmt::format("{} of {} rows are longer than {} tokens, and were truncated, which loses {} tokens and {} of "
                       "{} targets; --seq {} would keep all",
                       format_count(survey.lost.rows), format_count(survey.rows), survey.longest_row,
                       format_count(survey.lost.tokens), format_count(survey.lost.targets),
                       format_count(survey.targets + survey.lost.targets), survey.length_at(1));
}

} // namespace vernier
