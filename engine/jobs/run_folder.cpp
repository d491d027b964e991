#include "engine/jobs/run_folder.h"

#include "engine/core/units.h"
#include "engine/io/safetensors.h"
#include "engine/io/text.h"
#include "engine/jobs/option_table.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr const char* options_file = "run.json";
constexpr const char* events_file = "events.jsonl";
constexpr const char* numerics_file = "numerics.jsonl";

fs::path claim(const fs::path& folder) {
    RunFolder::require_vacant(folder);
    make_folders(folder);
    return folder / events_file;
}

/// Calls `visit(line)` for each line of a JSONL file.
template <class Visit>
void read_lines(const fs::path& path, const Visit& visit) {
    const std::string text = read_text(path, 1024 * mebibyte);
    Index number = 0;
    // A run that is still going, or was killed, may have half a line at its end.
    for (const std::string_view line : split_lines(std::string_view(text).substr(0, text.rfind('\n') + 1))) {
        ++number;
        if (!line.empty()) {
            visit(JsonDocument(line, fmt::format("{}: line {}", path.string(), number)).root());
        }
    }
}

} // namespace

void RunFolder::require_vacant(const fs::path& path) {
    if (path.empty()) {
        throw bad_input("--out is required: name a folder for the run");
    }
    if (path_exists(path) && !is_folder(path)) {
        throw bad_input("{}: --out must be a folder, and this is a file", path.string());
    }
    for (const fs::path& part : {path / options_file, path / events_file, path / numerics_file, model_folder(path)}) {
        if (std::error_code ignored; path_exists(part) || fs::is_symlink(part, ignored)) {
            throw bad_input("{}: the folder already holds a run ({} exists); choose another --out", path.string(),
                            part.filename().string());
        }
    }
    if (path_exists(path / "config.json") &&
        (path_exists(path / weights_file) || path_exists(path / weights_index_file))) {
        throw bad_input("{}: the folder holds a model; choose another --out", path.string());
    }
}

RunFolder::RunFolder(const JobOptions& options)
    : events_(claim(options.out), File::Mode::CreateNew), folder_(options.out) {
    write_file(folder_ / options_file, run_options_text(options));
}

void RunFolder::log(const NumericsRecord& record) {
    File(folder_ / numerics_file, File::Mode::Append).write(to_text(json_of(record)) + "\n");
}

bool is_run(const fs::path& path) {
    return path_exists(path / options_file);
}

RunRecord read_run(const fs::path& path) {
    RunRecord run{read_run_options(path / options_file)};
    read_lines(path / events_file, [&](const JsonView& line) {
        if (std::optional<RunEvent> event = read_event(line)) {
            run.events.push_back(std::move(*event));
        }
    });
    if (path_exists(path / numerics_file)) {
        read_lines(path / numerics_file,
                   [&](const JsonView& line) { run.numerics.push_back(read_numerics_record(line)); });
    }
    return run;
}

fs::path model_folder(const fs::path& run) {
    return run / "model";
}

fs::path fixed_policy_file(const fs::path& run) {
    return run / "fixed-policy.json";
}

} // namespace vernier
