#pragma once

#include "engine/data/records/layout.h"
#include "engine/data/records/record.h"
#include "engine/data/row_stats.h"
#include "engine/options/options.h"
#include "engine/results/data_preview.h"

namespace vernier {

struct PreviewRequest {
    Index rows = 200;
    bool with_pieces = true;
};

/// Reads all of --data. What is wrong with a file of text becomes the preview's `problem`, and no Error.
DataPreview preview_data(const RunOptions& options, Monitor& monitor, const PreviewRequest& request = {});

} // namespace vernier
