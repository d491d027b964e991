#pragma once

#include "engine/formats/files.h"
#include "engine/formats/run_layout.h"
#include "engine/results/events.h"
#include "engine/results/numerics_record.h"

namespace vernier {

/// Reads what a run has logged since it was last read, while another process may be writing it.
class RunTail {
public:
    explicit RunTail(fs::path run) : run_(std::move(run)) {}

    [[nodiscard]] const fs::path& run() const { return run_; }
    /// Both are as far as it has read.
    [[nodiscard]] Index steps() const { return steps_; }
    [[nodiscard]] bool has_diverged() const { return has_diverged_; }

    /// Whether the run was resumed from before what has been read. If so, reading starts again from its first step.
    [[nodiscard]] bool rewind_if_cut();
    /// About a mebibyte of them at a time, and none when there are no more.
    [[nodiscard]] std::vector<RunEvent> next_events();
    /// At most `most` of the new ones, evenly spaced and ending with the last.
    [[nodiscard]] std::vector<NumericsRecord> next_numerics(Index most);

private:
    fs::path run_;
    Index event_bytes_ = 0;
    Index event_lines_ = 0;
    Index steps_ = 0;
    bool has_diverged_ = false;
    std::string last_line_; ///< Of the events. A resumed run logs other times, even once it has grown as long again.
    Index stats_bytes_ = 0;
    Index numerics_log_ = 0;
};

/// The process on this machine that is writing the run, if there is one.
std::optional<int> writer_of(const fs::path& run);

} // namespace vernier
