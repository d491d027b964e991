#include "engine/results/run_tail.h"

#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/formats/text.h"

namespace vernier {
namespace {

Index size_or_zero(const fs::path& path) {
    return path_exists(path) ? File(path, File::Mode::Read).size() : 0;
}

std::string read_part(const fs::path& path, Index offset, Index most) {
    std::string text(std::clamp<Index>(size_or_zero(path) - offset, 0, most), ' ');
    if (!text.empty()) {
        File(path, File::Mode::Read).read_at(offset, std::as_writable_bytes(std::span(text)));
    }
    return text;
}

/// A run that is still going, or was killed, may have half a line at its end.
std::string whole_lines_from(const fs::path& path, Index offset) {
    for (Index most = mebibyte;; most *= 2) {
        std::string text = read_part(path, offset, most);
        if (const std::size_t end = text.rfind('\n'); end != std::string::npos || std::ssize(text) < most) {
            text.resize(end + 1);
            return text;
        }
    }
}

} // namespace

bool RunTail::rewind_if_cut() {
    const Index length = std::ssize(last_line_);
    const bool is_cut = read_part(run_ / events_file, event_bytes_ - length, length) != last_line_;
    if (is_cut) {
        *this = RunTail(run_);
    }
    return is_cut;
}

std::vector<RunEvent> RunTail::next_events() {
    const fs::path path = run_ / events_file;
    std::vector<RunEvent> events;
    while (events.empty()) {
        const std::string text = whole_lines_from(path, event_bytes_);
        if (text.empty()) {
            break;
        }
        const bool has_mark = event_bytes_ == 0 && text.starts_with("\xEF\xBB\xBF");
        for (const std::string_view line : split_lines(std::string_view(text).substr(has_mark ? 3 : 0))) {
            const std::string place = fmt::format("{}: line {}", path.string(), ++event_lines_);
            if (const std::optional<RunEvent> event =
                    line.empty() ? std::nullopt : read_event(JsonDocument(line, place).root())) {
                events.push_back(*event);
                steps_ += std::holds_alternative<StepEvent>(*event) ? 1 : 0;
                has_diverged_ = std::holds_alternative<NonFiniteEvent>(*event);
            }
        }
        event_bytes_ += std::ssize(text);
        last_line_ = text.substr(text.size() < 2 ? 0 : text.rfind('\n', text.size() - 2) + 1);
    }
    return events;
}

std::vector<NumericsRecord> RunTail::next_numerics(Index most) {
    std::vector<NumericsRecord> records;
    if (const Index bytes = size_or_zero(run_ / numerics_file); std::exchange(stats_bytes_, bytes) != bytes) {
        const NumericsLog numerics_log(run_);
        const Index fresh = std::max<Index>(0, numerics_log.size() - numerics_log_);
        const Index stride = std::max<Index>(1, ceil_div(fresh, most));
        for (Index i = numerics_log_ + (fresh + stride - 1) % stride; i < numerics_log.size(); i += stride) {
            records.push_back(numerics_log[i]);
        }
        numerics_log_ = numerics_log.size();
    }
    return records;
}

std::optional<int> writer_of(const fs::path& run) {
    return holder_of_lock(run / lock_file);
}

} // namespace vernier
