#include "app/cli/commands.h"
#include "engine/backends/registry.h"
#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/tools/checks/selftest.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace vernier::cli {
namespace {

std::vector<std::string_view> names_of(const std::vector<DType>& dtypes, std::string_view (*name)(DType) = name_of) {
    std::vector<std::string_view> names(dtypes.size());
    std::ranges::transform(dtypes, names.begin(), name);
    return names;
}

Json json_of(const DeviceStatus& device) {
    Json variants = Json::array();
    for (const Variant& variant : device.variants) {
        variants.push_back({{"name", variant.name},
                            {"available", !variant.unavailable},
                            {"reason", variant.unavailable.value_or("")}});
    }
    Json object{{"name", device.spec.name},
                {"available", device.available},
                {"reason", device.reason},
                {"dtypes", names_of(device.spec.dtypes)},
                {"description", device.spec.description},
                {"bf16_unit", device.spec.bf16_unit.empty() ? Json() : Json(device.spec.bf16_unit)},
                {"variants", variants}};
    if (const std::optional<Gpu>& gpu = device.spec.gpu) {
        object["compute_capability"] = gpu->has_mma() ? Json(gpu->capability_name()) : Json();
        object["shares_host_memory"] = gpu->shares_host_memory;
        object["memory_bytes"] = gpu->memory_bytes;
        object["tensor_cores"] = names_of(device.spec.native_inputs, input_name);
        object["sparse_2_4"] = gpu->has_sparse_tensor_cores();
    }
    return object;
}

std::string describe_hardware(const DeviceSpec& spec) {
    if (!spec.gpu) {
        return fmt::format("threads: {}", spec.threads);
    }
    if (!spec.gpu->has_mma()) {
        return fmt::format("memory: {}{}, in buffers of at most {}; cooperative matrices: {}",
                           format_bytes(spec.gpu->memory_bytes), spec.has_own_memory() ? "" : " of the host's",
                           format_bytes(spec.largest_buffer()), spec.native_inputs.empty() ? "no" : "fp16");
    }
    return fmt::format("compute capability {}; memory: {}; tensor cores: {}; 2:4 sparsity: {}",
                       spec.gpu->capability_name(), format_bytes(spec.gpu->memory_bytes),
                       fmt::join(names_of(spec.native_inputs, input_name), ", "),
                       spec.gpu->has_sparse_tensor_cores() ? "yes" : "no");
}

std::string describe(const DeviceStatus& device) {
    if (!device.available) {
        return fmt::format("{:<10} unavailable: {}\n", device.spec.name, device.reason);
    }
    const std::string unit = device.spec.bf16_unit.empty() ? "" : ", bf16 on " + device.spec.bf16_unit;
    std::string text =
        fmt::format("{:<10} {}{}\n{:<10} {}; dtypes: {}\n", device.spec.name, device.spec.description, unit, "",
                    describe_hardware(device.spec), fmt::join(names_of(device.spec.dtypes), ", "));
    for (const Variant& variant : device.variants) {
        text += fmt::format("{:<10} {}: {}\n", "", variant.name, variant.unavailable.value_or("available"));
    }
    return text;
}

std::string describe(const SelfTestReport& tested) {
    using enum CaseResult::Verdict;
    std::string text;
    double worst = 0;
    for (const auto& [variant, name, result] : tested.rows) {
        worst = std::max(worst, result.error);
        if (result.verdict != Passed) {
            text += fmt::format("{} on {}: {}: {}\n", name_of(result.verdict), variant, name, result.detail);
        }
    }
    return text + fmt::format("{} ({}): {} passed, {} failed, {} unsupported\nThe largest error is {:.0f}% of its "
                              "tolerance.\n",
                              tested.device, fmt::join(tested.variants, ", "), tested.count(Passed),
                              tested.count(Failed), tested.count(Unsupported), 100 * worst);
}

/// A GPU's report is always written: that machine may be hard to come by, and the file is what can be taken from it.
std::string report_path(const Arguments& arguments) {
    const RunOptions& options = arguments.options;
    const Backend& backend = find_backend(options.device, options.device_options());
    const bool on_gpu = backend.make_target(options.device_options())->spec().gpu.has_value();
    return arguments.report_file.empty() && on_gpu ? fmt::format("selftest-{}.json", backend.name)
                                                   : arguments.report_file;
}

} // namespace

Report devices_command() {
    Json devices;
    std::string text;
    for (const DeviceStatus& device : list_devices()) {
        devices.push_back(json_of(device));
        text += describe(device);
    }
    return {{{"devices", devices}}, text};
}

Report selftest_command(const Arguments& arguments, Monitor& monitor) {
    const std::string path = report_path(arguments);
    if (!path.empty()) {
        require_replaceable(path, selftest_format, selftest_version, "self-test report");
    }
    const SelfTestReport tested = self_test(arguments.options, monitor);
    for (const std::string& warning : tested.warnings) {
        monitor.warn(warning);
    }
    Report report(selftest_summary(tested), describe(tested));
    if (!path.empty()) {
        try {
            write_file(path, to_text(selftest_in_full(tested), 1) + "\n");
            report.text += fmt::format("The report is in {}\n", path);
        } catch (const Error& error) {
            report.shortfall = error.what(); // The results are still printed.
        }
    }
    if (tested.count(CaseResult::Verdict::Failed) > 0) {
        report.shortfall = "the self-test failed";
    }
    return report;
}

} // namespace vernier::cli
