#include "engine/jobs/selftest.h"

#include "engine/backends/registry.h"

#include <algorithm>

namespace vernier {
namespace {

std::vector<Variant> chosen_variants(const Backend& backend, const JobOptions& options, Monitor& monitor) {
    if (!options.isa.empty() || !options.gemm.empty()) {
        return {{backend.make_target(options.device_options())->spec().description, options.device_options()}};
    }
    std::vector<Variant> chosen;
    for (Variant& variant : backend.variants()) {
        if (variant.unavailable) {
            monitor.warn(fmt::format("skipped {}: {}", variant.name, *variant.unavailable));
        } else {
            variant.options.threads = options.threads;
            chosen.push_back(std::move(variant));
        }
    }
    return chosen;
}

std::map<std::string_view, Policy> narrow_policies() {
    std::map<std::string_view, Policy> policies;
    for (const DType dtype : {DType::TF32, DType::BF16, DType::F16, DType::E4M3}) {
        policies[input_name(dtype)] = {.defaults = uniform_choices(dtype == DType::TF32 ? DType::F32 : dtype, dtype)};
    }
    // Here a node's operands and results differ in type, and its products have a third.
    Policy& mixed = policies["mixed types"] = {.defaults = uniform_choices(DType::BF16, DType::F16)};
    for (const char* kind : {"matmul", "attention", "norm", "embedding", "layout"}) {
        mixed.rules.push_back({.op = kind, .choices = {{Aspect::Activations, DType::F32}}});
    }
    return policies;
}

} // namespace

Index SelfTestReport::count(CaseResult::Verdict verdict) const {
    return std::ranges::count_if(rows, [&](const SelfTestRow& row) { return row.result.verdict == verdict; });
}

SelfTestReport self_test(const JobOptions& options, Monitor& monitor) {
    const Backend& backend = find_backend(options.device);
    SelfTestReport report{.device = std::string(backend.name)};
    std::vector<std::unique_ptr<Device>> devices;
    for (const Variant& variant : chosen_variants(backend, options, monitor)) {
        report.variants.push_back(variant.name);
        devices.push_back(backend.open(variant.options));
    }
    const std::vector<ops::Case> cases = ops::conformance_cases();
    const std::map<std::string_view, Policy> policies = narrow_policies();
    const Stopwatch stopwatch;
    for (Index i = 0; i < std::ssize(cases); ++i) {
        monitor.throw_if_stopped();
        const CaseOracle oracle(cases[i]);
        for (std::size_t d = 0; d < devices.size(); ++d) {
            report.rows.push_back({report.variants[d], cases[i].name, oracle.check(*devices[d])});
            for (const auto& [name, policy] : policies) {
                report.rows.push_back({report.variants[d], fmt::format("{} in {}", cases[i].name, name),
                                       oracle.check(*devices[d], policy)});
            }
        }
        monitor.progress({"selftest", Progress::Unit::Cases, i + 1, std::ssize(cases), stopwatch.seconds()});
    }
    return report;
}

} // namespace vernier
