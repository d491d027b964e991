#pragma once

#include "engine/data/row_list.h"
#include "engine/runtime/communicator.h"
#include "engine/train/feeder.h"

namespace vernier {

/// Measured.
struct Evaluation {
    double loss = 0;  ///< The mean over all targets, or over all preferences.
    Index tokens = 0; ///< The targets.
    Index all_tokens = 0;
    double seconds = 0;
    bool emulated = false; ///< See Plan::is_emulated().
    /// The first batch whose loss was not finite. Valid until more rows are taken from their list.
    std::span<const Row> non_finite_rows;
    std::string diagnosis; ///< Of those rows, from evaluate().
    /// Of a network under a cross-entropy: of the examples that have labels, the share with every one of them right.
    std::optional<double> accuracy;
    Index scored = 0;                    ///< Those examples.
    std::string_view counted = "tokens"; ///< What the targets are called.
    Metrics metrics;
};

/// The loss of an evaluation plan on some rows, or on their first batches. Empty if the monitor asks to stop.
/// Every rank is given all the rows, takes its share of the batches, and gets the whole result.
std::optional<Evaluation> evaluate_rows(LoadedPlan& executable, RowList& rows, Monitor& monitor,
                                        std::optional<Index> most_batches = {}, Communicator& group = alone());

} // namespace vernier
