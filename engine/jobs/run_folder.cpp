#include "engine/jobs/run_folder.h"

#include "engine/core/units.h"
#include "engine/io/safetensors.h"
#include "engine/io/text.h"
#include "engine/jobs/option_table.h"

namespace vernier {
namespace {

constexpr const char* options_file = "run.json";
constexpr const char* events_file = "events.jsonl";

fs::path claim(const fs::path& folder) {
    RunFolder::require_vacant(folder);
    make_folders(folder);
    return folder / events_file;
}

} // namespace

void RunFolder::require_vacant(const fs::path& path) {
    if (path.empty()) {
        throw bad_input("--out is required: name a folder for the run");
    }
    if (path_exists(path) && !is_folder(path)) {
        throw bad_input("{}: --out must be a folder, and this is a file", path.string());
    }
    for (const fs::path& part : {path / options_file, path / events_file, model_folder(path)}) {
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

RunFolder::RunFolder(const JobOptions& options) : events_(claim(options.out), File::Mode::CreateNew) {
    write_file(fs::path(options.out) / options_file, run_options_text(options));
}

bool is_run(const fs::path& path) {
    return path_exists(path / options_file);
}

RunRecord read_run(const fs::path& path) {
    RunRecord run{read_run_options(path / options_file), {}};
    const std::string text = read_text(path / events_file, 1024 * mebibyte);
    Index number = 0;
    // A run that is still going, or was killed, may have half a line at its end.
    for (const std::string_view line : split_lines(std::string_view(text).substr(0, text.rfind('\n') + 1))) {
        const std::string place = fmt::format("{}: line {}", (path / events_file).string(), ++number);
        if (const std::optional<RunEvent> event =
                line.empty() ? std::nullopt : read_event(JsonDocument(line, place).root())) {
            run.events.push_back(*event);
        }
    }
    return run;
}

fs::path model_folder(const fs::path& run) {
    return run / "model";
}

} // namespace vernier
