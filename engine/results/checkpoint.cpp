#include "engine/results/checkpoint.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/digest.h"
#include "engine/formats/format_version.h"
#include "engine/formats/json_optional.h"
#include "engine/formats/run_layout.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

constexpr Index checkpoint_version = 1;
constexpr const char* description_file = "checkpoint.json";
constexpr const char* tensors_file = "state.safetensors";
constexpr const char* checksums_file = "SHA256SUMS";
constexpr std::string_view folder_prefix = "step-";

std::optional<double> number_if_any(const JsonView& value) {
    return value ? std::optional(value.number()) : std::nullopt;
}

std::vector<double> numbers(const JsonView& array) {
    std::vector<double> values;
    std::ranges::transform(array.items(), std::back_inserter(values), &JsonView::number);
    return values;
}

Json describe(const RunState& state, const LogSizes& logs) {
    const TrainResult& result = state.result;
    Json description{
        {"format", "vernier-checkpoint"},
        {"version", checkpoint_version},
        {"step", result.steps},
        {"skipped_steps", result.skipped_steps},
        {"tokens", result.tokens},
        {"all_tokens", result.all_tokens},
        {"seconds", result.seconds},
        {"loss", or_null(result.loss)},
        {"first_val_loss", or_null(result.first_validation_loss)},
        {"val_loss", or_null(result.validation_loss)},
        {"lowest_val_loss", or_null(result.lowest_validation_loss)},
        {"stale_evaluations", result.stale_evaluations},
        {"overflows_on_floor", state.overflows_on_floor},
        {"recent_losses", state.recent_losses},
        {"recent_grad_norms", state.recent_norms},
        {"log_bytes", {{"events", logs.events}, {"numerics", logs.numerics}, {"tensorboard", logs.tensorboard}}}};
    if (!result.recent_metrics.empty()) {
        description.update({{"metrics", result.recent_metrics}, {"val_metrics", result.validation_metrics}});
    }
    return description;
}

Checkpoint read_checkpoint(const fs::path& folder) {
    const JsonDocument document = JsonDocument::load(folder / description_file);
    const JsonView root = document.root();
    refuse_newer_version(root["version"], checkpoint_version, "checkpoint");
    const TrainResult result{.steps = root["step"].integer(),
                             .skipped_steps = root["skipped_steps"].integer(),
                             .loss = number_if_any(root["loss"]),
                             .first_validation_loss = number_if_any(root["first_val_loss"]),
                             .validation_loss = number_if_any(root["val_loss"]),
                             .tokens = root["tokens"].integer(),
                             .all_tokens = root[root["all_tokens"] ? "all_tokens" : "tokens"].integer(),
                             .seconds = root["seconds"].number(),
                             .lowest_validation_loss = number_if_any(root["lowest_val_loss"]),
                             .stale_evaluations = root["stale_evaluations"] ? root["stale_evaluations"].integer() : 0,
                             .recent_metrics = read_metrics(root["metrics"]),
                             .validation_metrics = read_metrics(root["val_metrics"])};
    const JsonView logs = root["log_bytes"];
    return {folder,
            {result, root["overflows_on_floor"].integer(), numbers(root["recent_losses"]),
             numbers(root["recent_grad_norms"])},
            {logs["events"].integer(), logs["numerics"].integer(), logs["tensorboard"].integer()}};
}

/// A later release may lay a checkpoint out otherwise, which must not be taken for damage.
void refuse_if_newer(const fs::path& folder) {
    std::optional<JsonDocument> document;
    try {
        document = JsonDocument::load(folder / description_file);
        std::ignore = document->root()["version"].integer(1);
    } catch (const Error& /*damaged*/) {
        return;
    }
    refuse_newer_version(document->root()["version"], checkpoint_version, "checkpoint");
}

/// As sha256sum writes it.
std::string checksum_line(const fs::path& file) {
    return fmt::format("{}  {}\n", Digest().add(File(file, File::Mode::Read)).finish(), file.filename().string());
}

/// What the user has put in a checkpoint's folder.
std::vector<fs::path> foreign_files(const fs::path& folder) {
    std::vector<fs::path> paths = list_folder(folder);
    std::erase_if(paths, [](const fs::path& path) {
        return path.filename() == description_file || path.filename() == tensors_file ||
               path.filename() == checksums_file;
    });
    return paths;
}

void verify_folder(const fs::path& folder) {
    const std::string checksums = read_file(folder / checksums_file, mebibyte);
    for (const char* file : {description_file, tensors_file}) {
        if (checksums.find(checksum_line(folder / file)) == std::string::npos) {
            throw bad_input("{}: the file differs from its checksum", (folder / file).string());
        }
    }
}

} // namespace

fs::path Checkpoint::tensors() const {
    return folder / tensors_file;
}

void Checkpoint::verify() const {
    verify_folder(folder);
}

std::optional<Checkpoint> best_of(const std::vector<Checkpoint>& all) {
    const auto loss = [](const Checkpoint& each) { return each.state.result.validation_loss.value_or(HUGE_VAL); };
    const auto lowest = std::ranges::min_element(all, {}, loss);
    return lowest != all.end() && lowest->state.result.validation_loss ? std::optional(*lowest) : std::nullopt;
}

Checkpoints::Checkpoints(const fs::path& run) : folder_(checkpoints_folder(run)) {}

bool Checkpoints::exist() const {
    return !folders().empty();
}

std::map<Index, fs::path> Checkpoints::folders() const {
    std::map<Index, fs::path> by_step;
    for (const fs::path& path : list_folder(folder_)) {
        const std::string name = path.filename();
        if (const std::optional<Index> step =
                name.starts_with(folder_prefix) ? whole_number(name.substr(folder_prefix.size())) : std::nullopt) {
            by_step.emplace(*step, path);
        }
    }
    return by_step;
}

std::vector<Checkpoint> Checkpoints::list() const {
    std::vector<Checkpoint> readable;
    for (const auto& [step, folder] : folders()) {
        refuse_if_newer(folder);
        try {
            readable.push_back(read_checkpoint(folder));
        } catch (const Error& /*damaged*/) { // NOLINT(bugprone-empty-catch): last_sound() warns of it
        }
    }
    return readable;
}

Checkpoint Checkpoints::named(const std::string& name) const {
    const std::map<Index, fs::path> all = folders();
    if (all.empty()) {
        throw bad_input("{}: this run has no checkpoints", folder_.parent_path().string());
    }
    if (name == "best") {
        if (const std::optional<Checkpoint> lowest = best_of(list())) {
            return *lowest;
        }
        throw bad_input("{}: none is the best, since none has a validation loss", folder_.string());
    }
    const auto found = name == "last" ? std::prev(all.end()) : all.find(whole_number(name).value_or(-1));
    if (found == all.end()) {
        std::vector<Index> steps;
        std::ranges::transform(all, std::back_inserter(steps), [](const auto& entry) { return entry.first; });
        throw bad_input("--checkpoint: expected last, best or one of the steps {}, found '{}'", fmt::join(steps, ", "),
                        excerpt(name));
    }
    return read_checkpoint(found->second);
}

void Checkpoints::write(const RunState& state, const LogSizes& logs,
                        const std::function<void(const fs::path&)>& save_tensors, Index keep) const {
    const fs::path folder = folder_ / fmt::format("{}{:06}", folder_prefix, state.result.steps);
    Staged staged(folder);
    make_folders(staged.path());
    save_tensors(staged.path() / tensors_file);
    write_file(staged.path() / description_file, to_text(describe(state, logs), 2) + "\n");
    write_file(staged.path() / checksums_file,
               checksum_line(staged.path() / description_file) + checksum_line(staged.path() / tensors_file));
    for (const fs::path& path : foreign_files(folder)) { // It may be there from before its validation loss was known.
        link_or_copy(path, staged.path() / path.filename());
    }
    staged.replace();

    const std::optional<Checkpoint> lowest = best_of(list());
    const std::map<Index, fs::path> all = folders();
    Index surplus = std::ssize(all) - keep;
    for (const auto& [step, older] : all) {
        if (surplus-- > 0 && (!lowest || lowest->step() != step) && foreign_files(older).empty()) {
            remove_whole(older);
        }
    }
}

std::optional<Checkpoint> Checkpoints::last_sound(Monitor& monitor) const {
    for (std::map<Index, fs::path> all = folders(); !all.empty(); all.erase(std::prev(all.end()))) {
        const fs::path& folder = all.rbegin()->second;
        refuse_if_newer(folder);
        try {
            verify_folder(folder);
        } catch (const Error& error) {
            monitor.warn(fmt::format("{}; this checkpoint is damaged, so the run goes back to {}. It is now {}",
                                     error.what(), all.size() > 1 ? "the one before" : "its start",
                                     set_aside(folder).filename().string()));
            continue;
        }
        return read_checkpoint(folder);
    }
    return std::nullopt;
}

} // namespace vernier
