#include "engine/jobs/report.h"

#include "engine/core/strings.h"
#include "engine/io/calibration_file.h"
#include "engine/io/report/html.h"
#include "engine/jobs/calibration/calibration_report.h"
#include "engine/jobs/runs/run_report.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

constexpr std::string_view json_start = "{\n \"format\": \"vernier-report\",\n";

/// Or else it is a file, which had better be a calibration.
bool is_of_a_run(const fs::path& subject) {
    if (is_folder(subject) && !is_run(subject)) {
        throw bad_input("{}: this folder holds no run: it has no {}", subject.string(), run_options_file);
    }
    return is_folder(subject);
}

std::string as_html(const fs::path& subject) {
    return report::html_of(report_document(subject));
}

std::string as_json(const fs::path& subject) {
    const bool of_run = is_of_a_run(subject);
    Json content = of_run ? run_json(summarize_run(subject)) : calibration_json(load_calibration(subject));
    content.erase("format");
    content["version"] = 1;
    content["subject"] = of_run ? "run" : "calibration";
    return fmt::format("{}{}\n", json_start, to_text(content, 1).substr(std::string_view("{\n").size()));
}

std::string as_csv(const fs::path& subject) {
    return is_of_a_run(subject) ? run_csv(read_run(subject)) : calibration_csv(load_calibration(subject));
}

struct Format {
    std::string_view extension;
    std::string (*text_of)(const fs::path& subject);
    std::vector<std::string> starts; ///< Each such report has one of these.
};

Format format_of(const fs::path& to) {
    for (const Format& format : {Format{".html", as_html, {std::string(report::html_start)}},
                                 Format{".json", as_json, {std::string(json_start)}},
                                 Format{".csv", as_csv, {run_csv({}), calibration_csv({})}}}) {
        if (lowercase(to.extension().string()) == format.extension) {
            return format;
        }
    }
    throw bad_input("{}: --to must end in .html, .json or .csv", to.string());
}

bool starts_with(const fs::path& path, const std::string& start) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
        return false;
    }
    const File file(path, File::Mode::Read);
    std::string text(std::min(file.size(), std::ssize(start)), ' ');
    file.read_at(0, std::as_writable_bytes(std::span(text)));
    return text == start;
}

} // namespace

report::Document report_document(const fs::path& subject) {
    return is_of_a_run(subject) ? run_document(summarize_run(subject))
                                : calibration_document(load_calibration(subject));
}

void write_report(const fs::path& subject, const fs::path& to) {
    const Format format = format_of(to);
    if (path_exists(to) &&
        std::ranges::none_of(format.starts, [&](const std::string& start) { return starts_with(to, start); })) {
        throw bad_input("{}: this exists and is no report; choose another --to", to.string());
    }
    require_folder_of(to);
    write_file(to, format.text_of(subject));
}

} // namespace vernier
