#include "engine/jobs/run_folder.h"

#include "engine/core/units.h"
#include "engine/io/format_version.h"
#include "engine/io/text.h"
#include "engine/jobs/option_table.h"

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

RunRecord read_run(const fs::path& path) {
    RunRecord run{read_run_options(path / run_options_file)};
    const std::string text = path_exists(path / events_file) ? read_text(path / events_file, 1024 * mebibyte) : "";
    Index number = 0;
    // A run that is still going, or was killed, may have half a line at its end.
    for (const std::string_view line : split_lines(std::string_view(text).substr(0, text.rfind('\n') + 1))) {
        const std::string place = fmt::format("{}: line {}", (path / events_file).string(), ++number);
        if (const std::optional<RunEvent> event =
                line.empty() ? std::nullopt : read_event(JsonDocument(line, place).root())) {
            run.events.push_back(*event);
        }
    }
    if (path_exists(path / memory_file)) {
        const JsonDocument record = JsonDocument::load(path / memory_file);
        refuse_newer_version(record.root()["version"], memory_version);
        run.measured_bytes = record.root()["measured_bytes"].integer();
    }
    return run;
}

} // namespace vernier
