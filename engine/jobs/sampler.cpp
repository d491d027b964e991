#include "engine/jobs/sampler.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// A file too small to spare a row holds none out.
double default_val_fraction(Index rows) {
    return rows >= 50 ? 0.02 : 0;
}

} // namespace

Sampler::Sampler(const JobData& all, const JobOptions& options)
    : key_(RandomKey(options.seed).child("rows")),
      rows_per_step_(options.batch * options.accumulate),
      shuffle_(!options.no_shuffle),
      share_(options.val_fraction.value_or(default_val_fraction(all.rows.size()))) {
    const Dataset& data = all.rows;
    const double fraction = share_;
    const Index held = fraction > 0 ? std::max<Index>(1, std::llround(fraction * static_cast<double>(data.size()))) : 0;
    const std::vector<Index> lots = key_.child("held out").permutation(data.size());
    for (Index row = 0; row < data.size(); ++row) {
        (lots[row] < held ? held_out_ : training_).push_back(data[row]);
    }
    if (count_targets(training_) == 0) {
        throw bad_input("{}: --val-fraction {} holds out {} of {} rows, and leaves no targets to train on",
                        options.data, fraction, held, data.size());
    }
    epoch_rows_ = training_;
}

std::span<const Row> Sampler::rows_of(Index step) {
    const Index epoch = (step - 1) / steps_per_epoch();
    if (shuffle_ && epoch != epoch_) {
        epoch_rows_ = training_;
        key_.child(epoch).shuffle(std::span(epoch_rows_));
        epoch_ = epoch;
    }
    const Index first = (step - 1) % steps_per_epoch() * rows_per_step_;
    return std::span(epoch_rows_).subspan(first, std::min(rows_per_step_, std::ssize(epoch_rows_) - first));
}

} // namespace vernier
