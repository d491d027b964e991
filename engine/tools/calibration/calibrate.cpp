#include "engine/tools/calibration/calibrate.h"

#include "engine/cost/roofline.h"
#include "engine/formats/calibration_file.h"
#include "engine/planner/device_cache.h"
#include "engine/tools/calibration/calibration_timing.h"
#include "engine/tools/calibration/sample_steps.h"
#include "engine/train/trusted_device.h"

#include <array>
#include <ctime>

namespace vernier {
namespace {

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
    return text.data();
}

CalibratedMachine machine_of(const DeviceSpec& device) {
    return {device.name, device.description, device.threads};
}

bool is_of(const Calibration& calibration, const DeviceSpec& device) {
    const CalibratedMachine& machine = calibration.machine;
    return machine.backend == device.name && machine.description == device.description &&
           machine.threads == device.threads;
}

fs::path kept_path(const DeviceSpec& device) {
    return device_cache_file("calibrations", device);
}

/// What `path` holds already, to be added to.
Calibration earlier_rows(const fs::path& path, const DeviceSpec& device) {
    if (!path_exists(path)) {
        return {};
    }
    if (!is_calibration(path)) {
        throw bad_input("{}: this exists and is no calibration; choose another --out", path.string());
    }
    Calibration earlier = load_calibration(path);
    if (!is_of(earlier, device)) {
        throw bad_input("{}: this is a calibration of {}, so rows of {} cannot join it; choose another --out",
                        path.string(), earlier.machine.describe(), machine_of(device).describe());
    }
    return earlier;
}

/// So that a bad path shows before the timing, and not after it.
void require_writable(const fs::path& path) {
    const Staged staged(path);
    const File file(staged.path(), File::Mode::CreateNew);
}

Calibration joined(Calibration earlier, const Calibration& later) {
    earlier.machine = later.machine;
    earlier.calibration_runs.insert(earlier.calibration_runs.end(), later.calibration_runs.begin(),
                                    later.calibration_runs.end());
    earlier.rows.insert(earlier.rows.end(), later.rows.begin(), later.rows.end());
    return earlier;
}

void keep(const Calibration& calibration, const DeviceSpec& device, Monitor& monitor) {
    try {
        make_folders(kept_path(device).parent_path());
        save_calibration(kept_path(device), calibration);
    } catch (const Error& failure) {
        monitor.warn(fmt::format("{}; other commands will need --calibration; see XDG_CACHE_HOME", failure.what()));
    }
}

Calibration measure(Device& device, Index available_memory, const CalibrationRequest& request, Monitor& monitor) {
    Calibration measured = time_device(device, available_memory,
                                       request.quick ? CalibrationEffort::quick() : CalibrationEffort{}, monitor);
    measured.calibration_runs.back().date = utc_now();
    measured.calibration_runs.back().release = VERNIER_VERSION;
    for (const std::vector<std::string>& warnings : {device.warnings(), fit_roofline(measured).warnings}) {
        for (const std::string& warning : warnings) {
            monitor.warn(warning);
        }
    }
    return measured;
}

/// With what is wrong with it, since all that follows from it is as doubtful.
Calibration load_reviewed(const fs::path& path, const DeviceSpec& device, Monitor& monitor) {
    Calibration calibration = load_calibration(path);
    if (!is_of(calibration, device)) {
        const Error mismatch = bad_input("{}: this is a calibration of {}, and the job is for {}", path.string(),
                                         calibration.machine.describe(), machine_of(device).describe());
        if (calibration.machine.is_gpu() != device.gpu.has_value()) {
            throw Error(mismatch);
        }
        monitor.warn(mismatch.what());
    }
    for (const std::string& warning : fit_roofline(calibration).warnings) {
        monitor.warn(fmt::format("in the calibration {}, {}", path.string(), warning));
    }
    return calibration;
}

} // namespace

Calibrated calibrate(const RunOptions& options, const CalibrationRequest& request, Monitor& monitor) {
    if (options.streams) {
        throw bad_input("--streams does not apply: a calibration times one kernel at a time");
    }
    const DeviceOptions chosen = options.device_options();
    const Backend& backend = choose_backend(options.device, chosen, monitor);
    const std::unique_ptr<Device> device = backend.open(chosen);
    const DeviceSpec& spec = device->target().spec();

    const bool has_out = !options.out.empty();
    const fs::path path = has_out ? fs::path(options.out) : kept_path(spec);
    const Calibration earlier = has_out ? earlier_rows(path, spec) : Calibration{};
    make_folders(absolute_path(path).parent_path());
    require_writable(path);

    Calibration measured = measure(*device, backend.available_memory(chosen), request, monitor);
    add_sample_steps(measured, options, request.quick, monitor);
    const Calibration all = joined(earlier, measured);
    save_calibration(path, all);
    if (has_out) {
        keep(all, spec, monitor);
    }
    return {all, path};
}

std::optional<Calibration> calibration_for(const RunOptions& options, const DeviceSpec& device, Monitor& monitor) {
    if (!options.calibration.empty()) {
        return load_reviewed(options.calibration, device, monitor);
    }
    try {
        const fs::path path = kept_path(device);
        return path_exists(path) ? std::optional(load_reviewed(path, device, monitor)) : std::nullopt;
    } catch (const Error& damage) {
        monitor.warn(fmt::format("{}; run `vernier calibrate` again", damage.what()));
        return std::nullopt;
    }
}

CalibrationLog::CalibrationLog(const RunOptions& options, const DeviceSpec& device, Monitor& monitor)
    : monitor_(&monitor), path_(options.calibration.empty() ? kept_path(device) : fs::path(options.calibration)) {
    if (options.calibration.empty()) {
        return;
    }
    if (const Calibration given = load_calibration(path_); !is_of(given, device)) {
        throw bad_input("{}: this is a calibration of {}, so rows of {} cannot join it", path_.string(),
                        given.machine.describe(), machine_of(device).describe());
    }
}

Index CalibrationLog::append(const std::vector<CalibrationRow>& rows, const std::string& method, double seconds) const {
    if (rows.empty() || !path_exists(path_)) {
        return 0;
    }
    try {
        const Calibration earlier = load_calibration(path_);
        const CalibrationRun calibration_run{utc_now(), VERNIER_VERSION, method, seconds, std::ssize(rows)};
        save_calibration(path_, joined(earlier, {earlier.machine, {calibration_run}, rows}));
        return calibration_run.rows;
    } catch (const Error& failure) {
        monitor_->warn(fmt::format("{}; the timings were not added to it", failure.what()));
        return 0;
    }
}

} // namespace vernier
