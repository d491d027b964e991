#pragma once

#include "engine/formats/json.h"
#include "engine/runtime/probes.h"

namespace vernier {

/// Every tensor of one probed step. Measured.
struct NumericsRecord {
    Index step = 0;
    double loss_scale = 1; ///< Which the gradients in it are multiplied by.
    std::vector<TensorNumerics> tensors;

    /// Over all weights. Empty if the step was skipped.
    [[nodiscard]] std::optional<double> share_rounded_away() const;
};

/// Keeps one entry for each name: what was last written to it. Scalars are left out.
NumericsRecord make_record(Index step, double loss_scale, std::vector<Probes::Reading> readings);

/// A line of numerics.jsonl.
Json json_of(const NumericsRecord& record);
NumericsRecord read_numerics_record(const JsonView& line);

} // namespace vernier
