#pragma once

#include "engine/formats/files.h"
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

/// A run's tensor statistics, in the order of their steps. A long run has gigabytes of them, so each is read when it is
/// asked for.
class NumericsLog {
public:
    explicit NumericsLog(const fs::path& run);

    [[nodiscard]] Index size() const { return std::ssize(line_ends_); }
    [[nodiscard]] NumericsRecord operator[](Index i) const;
    [[nodiscard]] std::optional<NumericsRecord> of_step(Index step) const;

private:
    fs::path path_;
    std::vector<Index> line_ends_;
};

} // namespace vernier
