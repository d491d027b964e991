#include "engine/jobs/runs/run_folder.h"

#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/jobs/option_table.h"
#include "engine/jobs/runs/run_tail.h"

namespace vernier {

Surveys::Surveys(const fs::path& run) : path_(run / numerics_file) {
    if (!path_exists(path_)) {
        return;
    }
    const File file(path_, File::Mode::Read);
    std::string block;
    for (Index start = 0, size = file.size(); start < size; start += mebibyte) {
        block.resize(std::min(mebibyte, size - start));
        file.read_at(start, std::as_writable_bytes(std::span(block)));
        for (std::size_t at = block.find('\n'); at != std::string::npos; at = block.find('\n', at + 1)) {
            line_ends_.push_back(start + static_cast<Index>(at) + 1);
        }
    }
}

NumericsRecord Surveys::operator[](Index i) const {
    const Index start = i == 0 ? 0 : line_ends_.at(i - 1);
    std::string line(line_ends_.at(i) - start - 1, ' ');
    File(path_, File::Mode::Read).read_at(start, std::as_writable_bytes(std::span(line)));
    return read_numerics_record(JsonDocument(line, fmt::format("{}: line {}", path_.string(), i + 1)).root());
}

std::optional<NumericsRecord> Surveys::of_step(Index step) const {
    for (Index low = 0, high = size(); low < high;) {
        const Index middle = (low + high) / 2;
        NumericsRecord record = (*this)[middle];
        if (record.step == step) {
            return record;
        }
        low = record.step < step ? middle + 1 : low;
        high = record.step < step ? high : middle;
    }
    return std::nullopt;
}

TrainResult RunRecord::result() const {
    TrainResult sum;
    for (const RunEvent& event : events) {
        sum.add(event);
        if (const auto* held_out = std::get_if<EvalEvent>(&event); held_out != nullptr && held_out->step == kept_step) {
            sum.kept = *held_out;
        }
    }
    if (kept_step == sum.steps) {
        sum.kept.reset();
    }
    return sum;
}

RunRecord read_run(const fs::path& path) {
    RunRecord run{read_run_options(path / run_options_file)};
    RunTail tail(path);
    for (std::vector<RunEvent> part = tail.next_events(); !part.empty(); part = tail.next_events()) {
        std::ranges::move(part, std::back_inserter(run.events));
    }
    run.measured_bytes = measured_bytes_of(path);
    if (run.measured_bytes) {
        const JsonDocument end = JsonDocument::load(path / memory_file);
        run.kept_step = end.root()["kept_step"] ? std::optional(end.root()["kept_step"].integer()) : std::nullopt;
    }
    return run;
}

std::optional<Index> measured_bytes_of(const fs::path& run) {
    if (!path_exists(run / memory_file)) {
        return std::nullopt;
    }
    const JsonDocument record = JsonDocument::load(run / memory_file);
    refuse_newer_version(record.root()["version"], memory_version);
    return record.root()["measured_bytes"].integer();
}

} // namespace vernier
