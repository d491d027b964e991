#pragma once

// Which files of a folder, or of a data set on the hub, make up a split. The rules are those of the datasets library.

#include "engine/core/monitor.h"
#include "engine/formats/files.h"

namespace vernier {

struct SplitRequest {
    std::string subset;
    std::string split;
    bool is_for_validation = false; ///< Then the split is by default `validation`, and otherwise `train`.
};

/// Whether a name stands for a folder or a data set, and not for one file.
bool has_splits(const std::string& name);
/// In order, and downloaded if need be. A file stands for itself. Throws an Error that lists what there is, if the
/// request fits nothing.
std::vector<fs::path> find_shards(const std::string& name, const SplitRequest& request, Monitor& monitor);

} // namespace vernier
