#pragma once

#include "engine/data/data_reader.h"
#include "engine/data/row_list.h"

namespace vernier {

/// What a run has read of the user's data.
struct RunData {
    /// How often an epoch has each row below `end`, from the last such end on.
    struct Weight {
        Index end;
        double times;
    };

    Dataset rows;
    Dataset validation;          ///< From --val-data.
    std::vector<Weight> weights; ///< None if it has each once.
    Index row_tokens = 0;
    RowForm form = RowForm::Examples;
    RowForm stored_form = RowForm::Examples; ///< What the first file holds, whatever rows were made of that.
    RowPacking packing = RowPacking::None;
    RowStats stats;   ///< Of `rows`, but with the longest row of either, and each row as often as an epoch may have it.
    std::string date; ///< See Encoder::date().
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

RunData read_run_data(const DataConfig& config, ModelFiles& files, Monitor& monitor);

} // namespace vernier
