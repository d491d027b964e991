#pragma once

#include "engine/jobs/data/row_list.h"
#include "engine/jobs/options.h"
#include "engine/jobs/planning/footprint.h"
#include "engine/models/model.h"

namespace vernier {

/// What a job has read of the user's data.
struct JobData {
    enum class Packing : std::uint8_t { None, InOrder, Tight };

    Dataset rows;
    Dataset held_out; ///< From --val-data.
    Index row_tokens = 0;
    Packing packing = Packing::None;
    InputSizes sizes;
    /// Of every row's ids and labels, held-out ones too. A resumed run must find the same.
    std::string digest;
    /// Whether it has nothing that the first release read otherwise, like conversations.
    bool is_read_as_first = true;
    bool has_conversations = false;
    /// Those that a model trained on these rows must have in place of its source's. None if the rows came as ids.
    Companions companions;

    /// Some records of `rows` or of `held_out`, as the model is fed them. The key breaks ties in packing.
    [[nodiscard]] RowList list(const Dataset& data, std::vector<RecordNumber> records,
                               RandomKey key = RandomKey(0)) const;
};

/// Reads the data if the options name any, and settles their --seq, --date and paths.
JobData read_job_data(JobOptions& options, Model& model, Monitor& monitor);

/// Throws an Error unless the options name a data file.
void require_data(const JobOptions& options);

} // namespace vernier
