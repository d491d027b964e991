#include "app/cli/commands.h"
#include "engine/backends/registry.h"
#include "engine/jobs/selftest.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vernier::cli {
namespace {

std::vector<std::string_view> dtype_names(const DeviceStatus& device) {
    std::vector<std::string_view> names;
    names.reserve(device.spec.dtypes.size());
    for (const DType dtype : device.spec.dtypes) {
        names.push_back(name_of(dtype));
    }
    return names;
}

Json json_of(const DeviceStatus& device) {
    Json variants = Json::array();
    for (const Variant& variant : device.variants) {
        variants.push_back({{"name", variant.name},
                            {"available", !variant.unavailable},
                            {"reason", variant.unavailable.value_or("")}});
    }
    return {{"name", device.spec.name},      {"available", device.available},          {"reason", device.reason},
            {"dtypes", dtype_names(device)}, {"description", device.spec.description}, {"variants", variants}};
}

std::string describe(const DeviceStatus& device) {
    if (!device.available) {
        return fmt::format("{:<10} unavailable: {}\n", device.spec.name, device.reason);
    }
    std::string text =
        fmt::format("{:<10} {}\n{:<10} threads: {}; dtypes: {}\n", device.spec.name, device.spec.description, "",
                    device.spec.threads, fmt::join(dtype_names(device), ", "));
    for (const Variant& variant : device.variants) {
        text += fmt::format("{:<10} {}: {}\n", "", variant.name, variant.unavailable.value_or("available"));
    }
    return text;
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
    using enum CaseResult::Verdict;
    const SelfTestReport tested = self_test(arguments.options, monitor);
    Json problems = Json::array();
    std::string text;
    double worst = 0;
    for (const auto& [variant, name, result] : tested.rows) {
        worst = std::max(worst, result.error);
        if (result.verdict != Passed) {
            const char* verdict = result.verdict == Failed ? "failed" : "unsupported";
            problems.push_back({{"variant", variant}, {"case", name}, {"verdict", verdict}, {"detail", result.detail}});
            text += fmt::format("{} on {}: {}: {}\n", verdict, variant, name, result.detail);
        }
    }
    text += fmt::format(
        "{} ({}): {} passed, {} failed, {} unsupported\nThe largest error is {:.0f}% of its tolerance (measured).\n",
        tested.device, fmt::join(tested.variants, ", "), tested.count(Passed), tested.count(Failed),
        tested.count(Unsupported), 100 * worst);
    Report report({{"device", tested.device},
                   {"variants", tested.variants},
                   {"passed", tested.count(Passed)},
                   {"failed", tested.count(Failed)},
                   {"unsupported", tested.count(Unsupported)},
                   {"problems", problems}},
                  text);
    if (tested.count(Failed) > 0) {
        report.shortfall = "the self-test failed";
    }
    return report;
}

} // namespace vernier::cli
