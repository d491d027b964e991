#include "engine/data/row_stats.h"

#include "engine/core/monitor.h"
#include "engine/core/units.h"
#include "engine/formats/digest.h"

namespace vernier {
namespace {

/// Of plain text, each row counts as a record.
void count_records(const Dataset& part, RowStats& stats) {
    part.for_each_length([&](Index length) { ++stats.lengths[length]; });
    for (Index row = 0; part.places().empty() && row < part.size(); ++row) {
        ++stats.lengths[std::ssize(part[row].ids)];
    }
    stats.records += part.places().empty() ? part.size() : std::ssize(part.places());
    part.for_each_long([&](const Row& record, Index kept) {
        const Index lost = std::ssize(record.ids) - kept;
        ++(lost > 0 ? stats.lost.rows : stats.continued);
        stats.lost.left_out += kept == 0 ? 1 : 0;
        stats.lost.tokens += lost;
        stats.lost.targets += record.targets() - record.first(kept).targets();
    });
    part.release_pages();
}

} // namespace

Index RowStats::length_at(double share) const {
    Index seen = 0;
    for (const auto& [length, count] : lengths) {
        seen += count;
        if (static_cast<double>(seen) >= share * static_cast<double>(records)) {
            return length;
        }
    }
    return 0;
}

RowStats row_stats_of(const Dataset& data, Monitor& monitor) {
    constexpr Index rows_between_reports = 4096;
    Meter meter(monitor, "count", Progress::Unit::Rows, data.size());
    RowStats stats{.rows = data.size(), .row_tokens = data.row_tokens(), .overflow = data.overflow()};
    Digest hash;
    data.for_each([&](const Row& row) {
        if ((row.index + 1) % rows_between_reports == 0) {
            monitor.throw_if_stopped();
            meter.advance(rows_between_reports);
        }
        const Index length = std::ssize(row.ids);
        hash.add(std::as_bytes(std::span(&length, 1))).add(std::as_bytes(row.ids)).add(std::as_bytes(row.labels));
        if (row.answers) {
            hash.add(std::as_bytes(std::span(&*row.answers, 1)));
            stats.rejected += row.answers->chosen == row.answers->rejected ? 1 : 0;
        }
        const Index targets = row.targets();
        stats.tokens += length;
        stats.targets += targets;
        stats.longest_row = std::max(stats.longest_row, length);
        stats.longest_sequence = std::max(stats.longest_sequence, row.length());
        if (targets == 0 && stats.idle_rows++ == 0) {
            stats.first_idle_row = row.index + 1;
        }
        ++stats.row_lengths[length];
    });
    for (const Dataset& part : data.parts()) {
        count_records(part, stats);
    }
    stats.digest = hash.finish();
    return stats;
}

std::string describe_truncation(const RowStats& stats) {
    if (stats.lost.rows == 0) {
        return "";
    }
    const RowStats::Lost& lost = stats.lost;
    const std::string outcome = stats.overflow == Overflow::Truncate
                                    ? "they were truncated"
                                    : fmt::format("{} keep the whole turns that fit and {} are left out",
                                                  format_count(lost.rows - lost.left_out), format_count(lost.left_out));
    return fmt::format("{} of {} records are longer than {} tokens, so {}, which loses {} tokens and {} of "
                       "{} targets; --seq {} would keep all",
                       format_count(lost.rows), format_count(stats.records), stats.row_tokens, outcome,
                       format_count(stats.lost.tokens), format_count(stats.lost.targets),
                       format_count(stats.targets + stats.lost.targets), stats.length_at(1));
}

} // namespace vernier
