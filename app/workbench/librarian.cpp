#include "app/workbench/librarian.h"

#include "engine/hub/model_files.h"
#include "engine/results/comparison.h"
#include "engine/results/run_writer.h"
#include "engine/tools/plan.h"
#include "views/qt_string.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <ranges>
#include <set>

namespace vernier::workbench {

using views::Document;
using views::ListedRun;
using views::ModelEntry;

namespace {

/// Small enough for any laptop, so that an empty machine has something to begin with.
constexpr std::array first_models{"HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct",
                                  "Qwen/Qwen3-0.6B"};

/// A model's name, and the file that it can be planned from with no network. That is empty if it is not here.
using Places = std::vector<std::pair<std::string, fs::path>>;

bool is_first_gguf_part(const fs::path& path) {
    static const QRegularExpression later_part(R"(-(?!00001)\d{5}-of-\d{5}$)");
    return path.extension() == ".gguf" && !later_part.match(path.stem().c_str()).hasMatch();
}

Places places_of_models(const std::vector<std::string>& recent) {
    Places places;
    const auto add = [&](const std::string& name, const fs::path& file) {
        if (std::ranges::count(places, name, &Places::value_type::first) == 0) {
            places.emplace_back(name, file);
        }
    };
    const auto consider = [&](const fs::path& path, const std::string& name) {
        if (is_first_gguf_part(path) && path_exists(path)) {
            add(absolute_path(path), path);
        } else if (path_exists(path / "config.json")) {
            add(name, path / "config.json");
        }
    };
    for (const std::string& name : recent) {
        consider(name, name);
    }
    for (const auto& [name, folder] : cached_hub_models()) {
        consider(folder, name);
        std::ranges::for_each(list_folder(folder), [&](const fs::path& file) { consider(file, file); });
    }
    std::ranges::for_each(list_folder("."), [&](const fs::path& path) { consider(path, absolute_path(path)); });
    std::ranges::for_each(first_models, [&](const char* name) { add(name, {}); });
    return places;
}

Index weight_bytes(const fs::path& file) {
    Index bytes = 0;
    for (const fs::path& each : file.extension() == ".gguf" ? std::vector{file} : list_folder(file.parent_path())) {
        bytes += each.extension() == ".gguf" || each.extension() == ".safetensors" ? QFileInfo(each).size() : 0;
    }
    return bytes;
}

/// By its plan for LoRA with the usual options. None if it is no model that Vernier knows.
std::optional<ModelEntry> examined(const std::string& name, const fs::path& file, const Monitor& monitor) {
    using enum ModelEntry::Fit;
    try {
        QuietMonitor quiet(monitor);
        const PlanReport report = plan_regardless({.model = file, .lora = 8}, Purpose::Train, quiet);
        return ModelEntry{name, report.family, report.parameters, weight_bytes(file),
                          report.fits()                ? Lora
                          : report.suggestions.empty() ? TooLarge
                                                       : Narrowed};
    } catch (const Error& /*is_for_another_program*/) {
        monitor.throw_if_stopped();
        return std::nullopt;
    }
}

/// The cards come at once, and each one's facts as it is planned.
void list_models(const Places& places, const std::vector<ModelEntry>& known, JobMonitor& monitor) {
    std::vector<ModelEntry> models;
    for (const auto& [name, file] : places) {
        const auto earlier = std::ranges::find(known, name, &ModelEntry::name);
        models.push_back(earlier != known.end() ? *earlier : ModelEntry{name});
        models.back().bytes = file.empty() ? 0 : weight_bytes(file);
    }
    const auto show = [&] { monitor.show([models](Document& document) { document.models.set(models); }); };
    show();
    for (const auto& [name, file] : places) {
        if (const auto model = std::ranges::find(models, name, &ModelEntry::name);
            !file.empty() && model->parameters == 0) {
            if (const std::optional<ModelEntry> entry = examined(name, file, monitor)) {
                *model = *entry;
            } else {
                models.erase(model);
            }
            show();
        }
    }
}

std::vector<ListedRun> listed_runs(const std::vector<std::string>& recent, const Monitor& monitor) {
    constexpr std::size_t most = 50;
    std::vector<fs::path> folders(recent.begin(), recent.end());
    for (const fs::path& folder : list_folder("runs")) {
        folders.push_back(folder);
        std::ranges::copy(is_run(folder) ? std::vector<fs::path>{} : list_folder(folder),
                          std::back_inserter(folders)); // A sweep's.
    }
    std::set<std::pair<QDateTime, QString>, std::greater<>> by_date;
    for (const fs::path& folder : folders) {
        if (is_run(folder)) {
            by_date.emplace(QFileInfo(folder / events_file).lastModified(), QFileInfo(folder).canonicalFilePath());
        }
    }
    std::vector<ListedRun> runs;
    for (const auto& [date, folder] : by_date | std::views::take(most)) {
        monitor.throw_if_stopped();
        try {
            runs.push_back({summarize_run(folder.toStdString()), date, writer_of(folder.toStdString()).has_value()});
        } catch (const Error& /*is_told_to_whoever_opens_it*/) {
            continue;
        }
    }
    return runs;
}

/// It takes the place of an earlier reading. The run that is shown gets what its log does not say.
void add_compared(Document& document, const RunSummary& run) {
    document.compared.edit([&](std::vector<RunSummary>& runs) {
        const auto known = std::ranges::find(runs, run.folder, &RunSummary::folder);
        (known != runs.end() ? *known : runs.emplace_back()) = run;
        runs = told_apart(std::move(runs));
    });
    if (QFileInfo(run.folder) == QFileInfo(views::qt(document.run->folder)) && !document.can->running) {
        document.progress.edit([&](views::RunProgress& progress) {
            progress.planned_steps = run.state == "finished" ? run.result.steps : run.planned_steps;
            progress.result.kept = run.result.kept;
        });
    }
}

} // namespace

Librarian::Librarian(Document& document) : document_(&document), lister_(document), reader_(document) {
    connect(&document.requests, &views::Requests::list_library, this, &Librarian::list);
    connect(&document.requests, &views::Requests::compare, this, &Librarian::compare);
    connect(&reader_, &JobRunner::finished, this, &Librarian::read_next);
    for (JobRunner* runner : {&lister_, &reader_}) {
        connect(runner, &JobRunner::failed, this, [this](const Failure& failure) {
            Q_EMIT failed(views::qt(failure.message));
            read_next();
        });
    }
}

void Librarian::set_recent(const QStringList& names) {
    recent_.resize(names.size());
    std::ranges::transform(names, recent_.begin(), &QString::toStdString);
}

void Librarian::list() {
    lister_.start([recent = recent_, known = *document_->models](JobMonitor& monitor) {
        monitor.show([runs = listed_runs(recent, monitor)](Document& document) { document.runs.set(runs); });
        list_models(places_of_models(recent), known, monitor);
        return QString();
    });
}

void Librarian::compare(const std::vector<std::string>& runs) {
    waiting_.insert(waiting_.end(), runs.begin(), runs.end());
    read_next();
}

void Librarian::read_next() {
    if (reader_.is_busy() || waiting_.empty()) {
        return;
    }
    reader_.start([folder = waiting_.front()](JobMonitor& monitor) {
        monitor.show([run = summarize_run(folder)](Document& document) { add_compared(document, run); });
        return QString();
    });
    waiting_.pop_front();
}

} // namespace vernier::workbench
