#include "engine/tools/checks/selftest.h"

#include "engine/backends/registry.h"
#include "engine/formats/gpu_file.h"
#include "engine/train/training_check.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

std::vector<Variant> chosen_variants(const Backend& backend, const RunOptions& options, Monitor& monitor) {
    if (!options.isa.empty() || !options.gemm.empty()) {
        return {{backend.make_target(options.device_options())->spec().description, options.device_options()}};
    }
    std::vector<Variant> chosen;
    for (Variant& variant : backend.variants()) {
        if (variant.unavailable) {
            monitor.warn(fmt::format("skipped {}: {}", variant.name, *variant.unavailable));
        } else {
            variant.options.threads = options.threads;
            variant.options.streams = options.streams;
            chosen.push_back(std::move(variant));
        }
    }
    return chosen;
}

std::map<std::string_view, Policy> policies_for(const ops::Case& checked) {
    std::map<std::string_view, Policy> policies;
    if (checked.has_blocks()) {
        policies["integers"] = {};
        policies["exact products"] = {.exact_block_products = true};
    }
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

bool still_works(Device& device) {
    try {
        return device.allocate(1, 1) != nullptr;
    } catch (const Error&) {
        return false;
    }
}

/// As a monitor, it gathers the warnings of the jobs that it runs.
class SelfTest final : private Monitor {
public:
    SelfTest(const Backend& backend, std::vector<Variant> variants, Monitor& monitor)
        : variants_(std::move(variants)), monitor_(&monitor), report_{.device = std::string(backend.name)} {
        for (const Variant& variant : variants_) {
            report_.variants.push_back(variant.name);
            devices_.push_back(backend.open(variant.options));
        }
        report_.spec = devices_.front()->target().spec();
    }

    SelfTestReport run() {
        const std::vector<ops::Case> cases = ops::conformance_cases();
        const std::vector<std::string_view> families = TrainingOracle::families();
        progress_.total = std::ssize(cases) + std::ssize(families);
        for (const ops::Case& each : cases) {
            check_case(each);
        }
        for (const std::string_view family : families) {
            check_training(family);
        }
        for (const std::unique_ptr<Device>& device : devices_) {
            std::ranges::move(device->warnings(), std::back_inserter(report_.warnings));
        }
        return std::move(report_);
    }

private:
    void warn(const std::string& message) override { report_.warnings.push_back(message); }

    void check_case(const ops::Case& checked) {
        if (broken_) {
            return;
        }
        const CaseOracle oracle(checked);
        for (std::size_t v = 0; v < variants_.size(); ++v) {
            add_row(v, checked.name, [&] { return oracle.check(*devices_[v]); });
            for (const auto& entry : policies_for(checked)) {
                add_row(v, fmt::format("{} in {}", checked.name, entry.first),
                        [&] { return oracle.check(*devices_[v], entry.second); });
            }
        }
        advance();
    }

    void check_training(std::string_view family) {
        TrainingOracle oracle(family);
        for (std::size_t v = 0; v < variants_.size() && report_.device != "reference"; ++v) {
            const DeviceOptions& device = variants_[v].options;
            for (const char* policy : {"fp32", "bf16-mixed", "fp16-mixed", "fp8-mixed"}) {
                add_row(v, fmt::format("training a small {} under {}", family, policy), [&] {
                    return oracle.check({.device = report_.device,
                                         .threads = device.threads,
                                         .isa = device.isa,
                                         .gemm = device.gemm,
                                         .policy = policy,
                                         .streams = device.streams},
                                        *this);
                });
            }
        }
        advance();
    }

    /// After some errors a GPU runs nothing more, and the rows so far are what will explain it.
    void add_row(std::size_t variant, std::string name, const std::function<CaseResult()>& check) {
        monitor_->throw_if_stopped();
        if (broken_) {
            return;
        }
        SelfTestRow& row = report_.rows.emplace_back(SelfTestRow{variants_[variant].name, std::move(name)});
        try {
            row.result = check();
        } catch (const Error& error) {
            broken_ = !still_works(*devices_[variant]);
            row.result = {CaseResult::Verdict::Failed,
                          fmt::format("{}{}", error.what(), broken_ ? "; the test ends here" : "")};
        }
    }

    void advance() {
        ++progress_.done;
        progress_.seconds = stopwatch_.seconds();
        monitor_->progress(progress_);
    }

    std::vector<Variant> variants_;
    Monitor* monitor_;
    SelfTestReport report_;
    std::vector<std::unique_ptr<Device>> devices_; ///< One for each variant.
    Progress progress_{"selftest", Progress::Unit::Cases};
    Stopwatch stopwatch_;
    bool broken_ = false;
};

using Verdict = CaseResult::Verdict;

Json json_of(const SelfTestRow& row) {
    return {{"variant", row.variant},
            {"case", row.name},
            {"verdict", name_of(row.result.verdict)},
            {"detail", row.result.detail}};
}

} // namespace

Index SelfTestReport::count(CaseResult::Verdict verdict) const {
    return std::ranges::count_if(rows, [&](const SelfTestRow& row) { return row.result.verdict == verdict; });
}

SelfTestReport self_test(const RunOptions& options, Monitor& monitor) {
    const Backend& backend = find_backend(options.device, options.device_options());
    return SelfTest(backend, chosen_variants(backend, options, monitor), monitor).run();
}

Json selftest_summary(const SelfTestReport& report) {
    Json problems = Json::array();
    for (const SelfTestRow& row : report.rows) {
        if (row.result.verdict != Verdict::Passed) {
            problems.push_back(json_of(row));
        }
    }
    return {{"device", report.device},
            {"variants", report.variants},
            {"passed", report.count(Verdict::Passed)},
            {"failed", report.count(Verdict::Failed)},
            {"unsupported", report.count(Verdict::Unsupported)},
            {"warnings", report.warnings},
            {"problems", problems}};
}

Json selftest_in_full(const SelfTestReport& report) {
    Json file = selftest_summary(report);
    file["format"] = selftest_format;
    file["version"] = selftest_version;
    file["basis"] = "measured";
    file["description"] = report.spec.description;
    file["card"] = report.spec.gpu ? Json::parse(gpu_text(*report.spec.gpu)) : Json();
    for (const SelfTestRow& row : report.rows) {
        file["rows"].emplace_back(json_of(row))["share_of_tolerance"] = row.result.error;
    }
    return file;
}

} // namespace vernier
