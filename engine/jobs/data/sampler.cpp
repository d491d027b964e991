#include "engine/jobs/data/sampler.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

std::optional<double> share_to_hold_out(const JobData& data, const JobOptions& options) {
    if (!options.val_data.empty()) {
        return std::nullopt;
    }
    // A file too small to spare a row holds none out.
    return options.val_fraction.value_or(data.rows.size() >= 50 ? 0.02 : 0);
}

struct Split {
    std::vector<RecordNumber> training;
    std::vector<RecordNumber> held_out;
};

/// Each record draws a lot, and the lowest lots are held out.
Split split_records(const Dataset& data, Index held, RandomKey key) {
    std::vector<RecordNumber> lots = all_records(data);
    key.shuffle(std::span(lots));
    Split split;
    Index kept = 0; // The training records take the place of the lots that have been read.
    for (RecordNumber record = 0; record < lots.size(); ++record) {
        if (lots[record] < held) {
            split.held_out.push_back(record);
        } else {
            lots[kept++] = record;
        }
    }
    lots.resize(kept);
    split.training = std::move(lots);
    return split;
}

bool has_targets(const Dataset& data, std::span<const RecordNumber> records) {
    return std::ranges::any_of(records, [&](RecordNumber record) {
        data.release_pages();
        return data[record].targets() > 0;
    });
}

} // namespace

Sampler::Sampler(const JobData& data, const JobOptions& options)
    : key_(RandomKey(options.seed).child("rows")),
      rows_per_step_(options.rows_per_step()),
      shuffle_(!options.no_shuffle),
      share_(share_to_hold_out(data, options)) {
    const double share = share_.value_or(0);
    const Index rows = data.rows.size();
    const Index held = share > 0 ? std::max<Index>(1, std::llround(share * static_cast<double>(rows))) : 0;
    Split split = split_records(data.rows, held, key_.child("held out"));
    if (!has_targets(data.rows, split.training)) {
        throw bad_input("{}: --val-fraction {} holds out {} of {} rows, and leaves no targets to train on",
                        options.data, share, held, rows);
    }
    held_out_ =
        share_ ? data.list(data.rows, std::move(split.held_out)) : data.list(data.held_out, all_records(data.held_out));
    training_ = data.list(data.rows, std::move(split.training), key_.child("packing"));
    training_.reserve(rows_per_step_, data.row_tokens);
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
