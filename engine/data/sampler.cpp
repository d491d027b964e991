#include "engine/data/sampler.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace vernier {
namespace {

struct Split {
    std::vector<RecordNumber> training;
    std::vector<RecordNumber> validation;
};

std::size_t hash_of(const Row& row) {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(row.ids.data()), row.ids.size_bytes()});
}

/// Preferences with one prompt count as copies, since their answers tell of each other.
std::size_t kin_of(const Row& row) {
    return hash_of(row.answers ? row.first(row.answers->chosen) : row);
}

/// Changes the lots, so that those below `held` are of rows which are held out with all their copies. The lowest lots
/// come first, as long as their copies fit.
void keep_copies_together(const Dataset& data, Index held, std::vector<RecordNumber>& lots) {
    const Index spare = held + 1000;
    std::map<RecordNumber, std::size_t> by_lot;
    std::unordered_map<std::size_t, Index> copies;
    data.for_each([&](const Row& row) {
        if (lots[row.index] < held + spare) {
            copies.emplace(by_lot[lots[row.index]] = kin_of(row), 0);
        }
    });
    data.for_each([&](const Row& row) {
        if (const auto found = copies.find(kin_of(row)); found != copies.end()) {
            ++found->second;
        }
    });
    std::unordered_set<std::size_t> chosen;
    Index room = held;
    for (const auto& [lot, hash] : by_lot) {
        room -= copies[hash] <= room && chosen.insert(hash).second ? copies[hash] : 0;
    }
    // Where each row has more copies than were asked for, the rarest goes, unless it is most of the data.
    if (const auto rarest =
            std::ranges::min_element(copies, {}, [](const auto& each) { return std::pair(each.second, each.first); });
        chosen.empty() && 2 * rarest->second <= data.size()) {
        chosen.insert(rarest->first);
    }
    data.for_each(
        [&](const Row& row) { lots[row.index] = chosen.contains(kin_of(row)) ? 0 : static_cast<RecordNumber>(held); });
}

/// Those rows of `held_out` that `training` lacks.
std::vector<RecordNumber> unseen_records(const Dataset& validation, const Dataset& training) {
    std::unordered_set<std::size_t> unseen;
    validation.for_each([&](const Row& row) { unseen.insert(hash_of(row)); });
    training.for_each([&](const Row& row) { unseen.erase(hash_of(row)); });
    std::vector<RecordNumber> records;
    validation.for_each([&](const Row& row) {
        if (unseen.contains(hash_of(row))) {
            records.push_back(static_cast<RecordNumber>(row.index));
        }
    });
    return records;
}

/// Each record draws a lot, and the lowest lots are held out.
Split split_records(const Dataset& data, Index held, bool is_distinct, RandomKey key) {
    std::vector<RecordNumber> lots = all_records(data);
    key.shuffle(std::span(lots));
    if (is_distinct && held > 0) {
        keep_copies_together(data, held, lots);
    }
    Split split;
    Index kept = 0; // The training records take the place of the lots that have been read.
    for (RecordNumber record = 0; record < lots.size(); ++record) {
        if (lots[record] < held) {
            split.validation.push_back(record);
        } else {
            lots[kept++] = record;
        }
    }
    lots.resize(kept);
    split.training = std::move(lots);
    return split;
}

/// Each record as often as its weight says. For a fraction, the key chooses that share of them.
std::vector<RecordNumber> weighted(const std::vector<RecordNumber>& records, std::span<const RunData::Weight> weights,
                                   RandomKey key) {
    std::vector<RecordNumber> repeated;
    auto first = records.begin();
    for (const auto& [end, times] : weights) {
        std::vector own(first, std::lower_bound(first, records.end(), end));
        first += std::ssize(own);
        key.child(end).shuffle(std::span(own));
        for (Index i = 0;
             i < std::max<Index>(std::llround(times * static_cast<double>(own.size())), own.empty() ? 0 : 1); ++i) {
            repeated.push_back(own[i % std::ssize(own)]);
        }
    }
    std::ranges::sort(repeated);
    return repeated;
}

bool has_targets(const Dataset& data, std::span<const RecordNumber> records) {
    return std::ranges::any_of(records, [&](RecordNumber record) {
        data.release_pages();
        return data[record].targets() > 0;
    });
}

} // namespace

Sampler::Sampler(const RunData& data, const SamplingConfig& config)
    : key_(RandomKey(config.seed).child("rows")), rows_per_step_(config.step_rows), shuffle_(config.shuffles) {
    const double share = config.validation_share.value_or(0);
    const Index rows = data.rows.size();
    const Index held = share > 0 ? std::max<Index>(1, std::llround(share * static_cast<double>(rows))) : 0;
    const bool is_distinct = config.keeps_copies_together && data.rows.examples() == nullptr;
    Split split = split_records(data.rows, held, is_distinct, key_.child("held out"));
    if (!data.weights.empty()) {
        split.training = weighted(split.training, data.weights, key_.child("weights"));
    }
    if (!has_targets(data.rows, split.training)) {
        throw bad_input("{}: --val-fraction {} holds out {} of {} rows, and leaves no targets to train on", config.path,
                        share, held, rows);
    }
    if (!config.validation_share) {
        split.validation = is_distinct ? unseen_records(data.validation, data.rows) : all_records(data.validation);
        seen_rows_ = data.validation.size() - std::ssize(split.validation);
        if (split.validation.empty()) { // Then the user can only have meant it.
            split.validation = all_records(data.validation);
        }
    }
    validation_ = data.list(config.validation_share ? data.rows : data.validation, std::move(split.validation));
    training_ = data.list(data.rows, std::move(split.training), key_.child("packing"));
    training_.reserve(rows_per_step_, std::max(data.row_tokens, data.stats.longest_row));
}

std::span<const Row> Sampler::rows_of(Index step) {
    return training_.take(seek(step), rows_per_step_);
}

std::span<const Row> Sampler::rows_after(Index step) {
    return step % steps_per_epoch() == 0 ? std::span<const Row>{} : training_.peek(seek(step + 1), rows_per_step_);
}

Index Sampler::seek(Index step) {
    const Index epoch = (step - 1) / steps_per_epoch();
    if (shuffle_ && epoch != epoch_) {
        training_.shuffle(key_.child(epoch));
        epoch_ = epoch;
    }
    return (step - 1) % steps_per_epoch() * rows_per_step_;
}

} // namespace vernier
