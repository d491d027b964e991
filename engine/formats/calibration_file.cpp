#include "engine/formats/calibration_file.h"

#include "engine/cost/roofline.h"
#include "engine/formats/format_version.h"
#include "engine/formats/json_optional.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/graph/op.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr std::string_view calibration_format = "vernier-calibration";
constexpr Index calibration_version = 1;
constexpr Index largest_size = Index{1} << 50;

/// The bounds are far beyond any machine, and near enough that no rate is zero or infinite.
double read_number(const JsonView& value, double least, double most) {
    if (const double number = value.number(); number >= least && number <= most) {
        return number;
    }
    throw value.unexpected(fmt::format("a number from {:g} to {:g}", least, most));
}

Count read_count(const JsonView& value, const JsonView& exact) {
    return {value.number() == 0 ? 0 : read_number(value, 1, 1e24), exact.boolean()};
}

DType read_input(const JsonView& value) {
    for (const DType input : {DType::F64, DType::F32, DType::TF32, DType::BF16, DType::F16, DType::E4M3}) {
        if (value.text() == input_name(input)) {
            return input;
        }
    }
    throw value.unexpected("fp64, fp32, tf32, bf16, fp16 or fp8");
}

CalibrationRow read_row(const JsonView& row) {
    const double seconds = read_number(row["seconds"], 1e-12, 1e6);
    return {.backend = row["backend"].text(),
            .kernel = row["kernel"].text(),
            .shape = row["shape"].text_or(""),
            .input = read_input(row["dtype"]),
            .native = row["native"].boolean(),
            .working_set = row["working_set_bytes"].integer(0, largest_size),
            .timings = row["timings"].integer(1),
            .seconds = seconds,
            .median_seconds = read_number(row["median_seconds"], seconds, 1e6),
            .flops = read_count(row["flops"], row["flops_exact"]),
            .bytes = read_count(row["bytes"], row["bytes_exact"]),
            .core_share = row["core_share"] ? std::optional(read_number(row["core_share"], 0, 1)) : std::nullopt};
}

Json json_of(const CalibrationRow& row) {
    Json json{{"backend", row.backend},
              {"kernel", row.kernel},
              {"shape", row.shape.empty() ? Json() : Json(row.shape)},
              {"dtype", input_name(row.input)},
              {"native", row.native},
              {"working_set_bytes", row.working_set},
              {"timings", row.timings},
              {"seconds", row.seconds},
              {"median_seconds", row.median_seconds},
              {"flops", row.flops.value},
              {"flops_exact", row.flops.exact},
              {"bytes", row.bytes.value},
              {"bytes_exact", row.bytes.exact}};
    if (row.core_share) {
        json["core_share"] = *row.core_share;
    }
    return json;
}

CalibrationRun read_calibration_run(const JsonView& calibration_run) {
    return {calibration_run["date"].text(), calibration_run["release"].text(), calibration_run["method"].text(),
            read_number(calibration_run["seconds"], 0, 1e9), calibration_run["rows"].integer()};
}

Json json_of(const CalibrationRun& calibration_run) {
    return {{"date", calibration_run.date},
            {"release", calibration_run.release},
            {"method", calibration_run.method},
            {"seconds", calibration_run.seconds},
            {"rows", calibration_run.rows}};
}

/// An unconstrained leg is all nulls.
Json with_leg(Json object, const char* key, const std::optional<Leg>& leg) {
    object[key] = leg ? Json(leg->value) : Json();
    object["row"] = leg ? Json(leg->row) : Json();
    object["spread"] = leg ? Json(leg->spread) : Json();
    return object;
}

Json json_of(const Roofline& fit) {
    Json compute;
    for (const auto& [input, roof] : fit.compute) {
        compute[std::string(input_name(input))] = with_leg({{"native", roof.native}}, "peak_flops", roof.flops);
    }
    Json levels;
    for (const MemoryLevel& level : fit.levels) {
        levels.push_back(
            with_leg({{"name", level.name}, {"bytes", or_null(level.bytes)}}, "bandwidth", level.bandwidth));
    }
    return {{"compute", compute},
            {"levels", levels},
            {"launch", with_leg({}, "seconds", fit.launch)},
            {"spread", fit.spread},
            {"warnings", fit.warnings}};
}

/// A line for each member, and for each row, so that the file is short and can be searched.
std::string laid_out(const Json& file) {
    std::string text = "{\n";
    for (const auto& [key, value] : file.items()) {
        text += key == "rows" ? "" : fmt::format(" \"{}\": {},\n", key, to_text(value));
    }
    text += " \"rows\": [";
    for (const Json& row : file["rows"]) {
        text += (text.ends_with('[') ? "\n  " : ",\n  ") + to_text(row);
    }
    return text + "\n ]\n}\n";
}

} // namespace

bool is_calibration(const fs::path& path) {
    return has_format(path, calibration_format);
}

Calibration load_calibration(const fs::path& path) {
    const std::string text = read_text(path, limits::calibration_file);
    const JsonDocument document(text, path.string());
    const JsonView root = document.root();
    if (root["format"].text_or("") != calibration_format) {
        throw root["format"].unexpected(calibration_format);
    }
    refuse_newer_version(root["version"], calibration_version, "calibration");
    require_unique_keys(text, path.string());
    const JsonView machine = root["machine"];
    Calibration calibration{{machine["backend"].text(), machine["description"].text(), machine["threads"].integer(1),
                             machine["last_cache_bytes"].integer(0, largest_size)}};
    std::ranges::transform(root["sittings"].items(), std::back_inserter(calibration.calibration_runs),
                           read_calibration_run);
    std::ranges::transform(root["rows"].items(), std::back_inserter(calibration.rows), read_row);
    return calibration;
}

void save_calibration(const fs::path& path, const Calibration& calibration) {
    write_file(path, laid_out(calibration_json(calibration)));
}

Json calibration_json(const Calibration& calibration) {
    const CalibratedMachine& machine = calibration.machine;
    const Roofline fit = fit_roofline(calibration);
    return {{"format", calibration_format},
            {"version", calibration_version},
            {"basis", "measured"},
            {"machine",
             {{"backend", machine.backend},
              {"description", machine.description},
              {"threads", machine.threads},
              {"last_cache_bytes", machine.last_cache_bytes}}},
            {"peak_flops", or_null(fit.peak_flops())},
            {"peak_bandwidth", or_null(fit.peak_bandwidth())},
            {"fit", json_of(fit)},
            {"sittings", array_of(calibration.calibration_runs, json_of)},
            {"rows", array_of(calibration.rows, json_of)}};
}

} // namespace vernier
