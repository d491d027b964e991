#pragma once

#include "engine/results/run_folder.h"

namespace vernier {

/// What an export says of itself. It names files, but no folder of the machine that made it.
struct ModelCard {
    std::string name;
    std::string base; ///< As MODEL takes it.
    bool is_adapter = false;
    std::optional<RunRecord> run;
    std::optional<Index> step; ///< Of the checkpoint, if the export is not of what the run saved.
    std::vector<std::pair<std::string, std::string>> facts; ///< Of the export itself.

    /// Markdown, with the front matter that the hub reads.
    [[nodiscard]] std::string text() const;
};

} // namespace vernier
