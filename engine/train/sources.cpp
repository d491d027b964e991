#include "engine/train/sources.h"

#include "engine/formats/run_layout.h"
#include "engine/hub/model_files.h"

#include <array>

namespace vernier {
namespace {

constexpr std::array<std::pair<const char*, std::string RunOptions::*>, 5> sources{{{"model", &RunOptions::model},
                                                                                    {"adapter", &RunOptions::adapter},
                                                                                    {"data", &RunOptions::data},
                                                                                    {"val_data", &RunOptions::val_data},
                                                                                    {"teacher", &RunOptions::teacher}}};

fs::path folder_of(const fs::path& path) {
    return is_folder(path) ? path : path.parent_path();
}

bool may_go(const fs::path& path, const fs::path& own_run) {
    const fs::path folder = folder_of(path);
    const fs::path above = folder.parent_path();
    const bool is_source = above == sources_folder(above.parent_path());
    const fs::path run = is_source ? above.parent_path() : above;
    return path.is_absolute() && path_exists(path) && run != own_run && is_run(run) &&
           (is_source || folder == model_folder(run) || folder == adapter_folder(run) || folder == run / demo_folder);
}

/// A folder's model, or one file; beside a lone config, a tokenizer may lie.
bool is_needed(const fs::path& file, const fs::path& source) {
    const std::string name = file.filename();
    const bool is_of_model =
        is_weights_file(name) || name == "config.json" || name == graph_file || name == adapter_config_file;
    return is_companion(name) || (is_folder(source) ? is_of_model : file == source);
}

} // namespace

void take_own_sources(RunOptions& options) {
    const fs::path home = sources_folder(options.out);
    Staged staged(home);
    for (const auto& [name, member] : sources) {
        const fs::path source = options.*member;
        if (!may_go(source, options.out)) {
            continue;
        }
        if (is_taken(home)) {
            throw bad_input("{}: the run would write over this; choose another --out", home.string());
        }
        make_folders(staged.path() / name);
        for (const fs::path& file : list_folder(folder_of(source))) {
            if (is_needed(file, source)) {
                link_or_copy(file, staged.path() / name / file.filename());
            }
        }
        options.*member = is_folder(source) ? home / name : home / name / source.filename();
    }
    if (path_exists(staged.path())) {
        staged.commit();
    }
}

void use_own_sources(const RunOptions& recorded, RunOptions& options) {
    for (const auto& [name, member] : sources) {
        const fs::path within = fs::path(recorded.*member).lexically_relative(recorded.out);
        if (!within.empty() && *within.begin() != ".." && path_exists(options.out / within)) {
            options.*member = absolute_path(options.out / within);
        }
    }
}

} // namespace vernier
