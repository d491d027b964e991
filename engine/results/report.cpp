#include "engine/results/report.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/calibration_file.h"
#include "engine/formats/digest.h"
#include "engine/formats/format_version.h"
#include "engine/formats/report/html.h"
#include "engine/formats/user_cache.h"
#include "engine/results/calibration_report.h"
#include "engine/results/run_report.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr std::string_view report_format = "vernier-report";
constexpr Index report_version = 1;

/// Or else it is a file, which had better be a calibration.
bool is_of_a_run(const fs::path& subject) {
    if (is_folder(subject) && !is_run(subject)) {
        throw bad_input("{}: this folder holds no run: it has no {}", subject.string(), run_options_file);
    }
    return is_folder(subject);
}

std::string as_json(const fs::path& subject) {
    const bool of_run = is_of_a_run(subject);
    Json content =
        of_run ? run_json(fit_to_share(summarize_run(subject))) : calibration_json(load_calibration(subject));
    content["format"] = report_format;
    content["version"] = report_version;
    content["subject"] = of_run ? "run" : "calibration";
    return to_text(content, 1) + "\n";
}

std::string as_csv(const fs::path& subject) {
    return is_of_a_run(subject) ? run_csv(read_run(subject)) : calibration_csv(load_calibration(subject));
}

/// Where the digest is kept of the report that was last written to a path.
fs::path receipt_of(const fs::path& report) {
    return user_cache_folder() / "reports" / Digest().add(absolute_path(report).string()).finish();
}

/// People add to a table or a page, so one is replaced only if it is as Vernier wrote it, or if `text` holds all of it.
void require_unedited(const fs::path& path, std::string_view text) {
    if (!is_taken(path)) {
        return;
    }
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
        const File file(path, File::Mode::Read);
        const std::string digest = Digest().add(file).finish();
        if (digest == Digest().add(text.substr(0, file.size())).finish() ||
            (path_exists(receipt_of(path)) && digest == read_file(receipt_of(path), mebibyte))) {
            return;
        }
    }
    throw bad_input("{}: this exists and is no report, or one that has been changed since Vernier wrote it; choose "
                    "another --to",
                    path.string());
}

void write_for_people(const fs::path& path, const std::string& text) {
    require_unedited(path, text);
    write_file(path, text);
    try {
        make_folders(receipt_of(path).parent_path());
        write_file(receipt_of(path), Digest().add(text).finish());
    } catch (const Error& /*no_cache*/) { // NOLINT(bugprone-empty-catch): the report is then not replaced
    }
}

} // namespace

report::Document report_document(const fs::path& subject) {
    return is_of_a_run(subject) ? run_document(fit_to_share(summarize_run(subject)))
                                : calibration_document(load_calibration(subject));
}

void write_report(const report::Document& document, const fs::path& to) {
    require_folder_of(to);
    write_for_people(to, report::html_of(document));
}

void write_report(const fs::path& subject, const fs::path& to) {
    const std::string extension = lowercase(to.extension().string());
    if (extension != ".html" && extension != ".json" && extension != ".csv") {
        throw bad_input("{}: --to must end in .html, .json or .csv", to.string());
    }
    require_folder_of(to);
    if (extension == ".json") {
        require_replaceable(to, report_format, report_version, "report");
        write_file(to, as_json(subject));
    } else {
        write_for_people(to, extension == ".csv" ? as_csv(subject) : report::html_of(report_document(subject)));
    }
}

} // namespace vernier
