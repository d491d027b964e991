#include "engine/data/row_survey.h"

#include "engine/core/monitor.h"
#include "engine/core/units.h"
#include "engine/formats/digest.h"

namespace vernier {

Index RowSurvey::length_at(double share) const {
    Index seen = 0;
    for (const auto& [length, count] : lengths) {
        seen += count;
        if (static_cast<double>(seen) >= share * static_cast<double>(records)) {
            return length;
        }
    }
    return 0;
}

RowSurvey survey_rows(const Dataset& data, Monitor& monitor) {
    constexpr Index rows_between_reports = 4096;
    Meter meter(monitor, "count", Progress::Unit::Rows, data.size());
    RowSurvey survey{.rows = data.size(), .row_tokens = data.row_tokens(), .overflow = data.overflow()};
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
        ++survey.row_lengths[length];
    });
    survey.lengths = data.places().empty() ? survey.row_lengths : std::map<Index, Index>();
    for (const RecordPlace& place : data.places()) {
        ++survey.lengths[place.length];
    }
    survey.records = data.places().empty() ? survey.rows : std::ssize(data.places());
    data.for_each_long([&](const Row& record, Index kept) {
        const Index lost = std::ssize(record.ids) - kept;
        ++(lost > 0 ? survey.lost.rows : survey.continued);
        survey.lost.left_out += kept == 0 ? 1 : 0;
        survey.lost.tokens += lost;
        survey.lost.targets += record.targets() - record.first(kept).targets();
    });
    data.release_pages();
    survey.digest = hash.finish();
    return survey;
}

std::string describe_truncation(const RowSurvey& survey) {
    if (survey.lost.rows == 0) {
        return "";
    }
    const RowSurvey::Lost& lost = survey.lost;
    const std::string outcome = survey.overflow == Overflow::Truncate
                                    ? "they were truncated"
                                    : fmt::format("{} keep the whole turns that fit and {} are left out",
                                                  format_count(lost.rows - lost.left_out), format_count(lost.left_out));
    return fmt::format("{} of {} records are longer than {} tokens, so {}, which loses {} tokens and {} of "
                       "{} targets; --seq {} would keep all",
                       format_count(lost.rows), format_count(survey.records), survey.row_tokens, outcome,
                       format_count(survey.lost.tokens), format_count(survey.lost.targets),
                       format_count(survey.targets + survey.lost.targets), survey.length_at(1));
}

} // namespace vernier
