// Whatever tuning may choose has to pass the conformance cases, as the defaults do. tests/simt/ runs it too.

#include "engine/runtime/tuning.h"
#include "engine/tools/checks/conformance.h"
#include "tests/support/set_device.h"
#include "tests/support/support.h"

#include <set>

using namespace vernier;
using namespace vernier::testing;

class AlternativesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void each_alternative_passes_each_case_that_it_changes() {
        const bool on_gpu = find_backend("auto").name == "cuda";
        SetDevice device(on_gpu ? "cuda" : "cpu", on_gpu ? DeviceOptions{} : DeviceOptions{.threads = 3});
        const Policy bf16{.defaults = uniform_choices(DType::BF16, DType::BF16)};
        std::set<std::string> knobs;
        for (const ops::Case& each : ops::conformance_cases()) {
            const CaseOracle oracle(each);
            for (const bool narrow : {false, true}) {
                const auto check_with = [&](const Settings& setting) {
                    device.set.setting = setting;
                    return narrow ? oracle.check(device, bf16) : oracle.check(device);
                };
                device.set.offered.clear();
                check_with({});
                for (const Settings& setting : std::set(device.set.offered)) {
                    if (!is_worth_a_check(setting)) {
                        continue;
                    }
                    const CaseResult result = check_with(setting);
                    QVERIFY2(result.verdict == CaseResult::Verdict::Passed,
                             fmt::format("{} with {}: {}", each.name, to_string(setting), result.detail).c_str());
                    knobs.insert(setting.begin()->first);
                }
            }
        }
        const std::set<std::string> of_gpu{"algorithm", "provider", "strip"};
        const std::set<std::string> of_cpu{"chunk", "columns", "depth", "provider", "split", "strip"};
        QVERIFY(std::ranges::includes(knobs, on_gpu ? of_gpu : of_cpu));
    }

private:
    /// Past the second, cuBLASLt's algorithms all take the same path through Vernier.
    static bool is_worth_a_check(const Settings& setting) {
        const auto is_missing = [&](const Variant& variant) {
            return variant.unavailable && setting == Settings{{"provider", variant.name}};
        };
        return std::ranges::none_of(find_backend("cpu").variants(), is_missing) &&
               number_set(setting, "algorithm").value_or(1) == 1;
    }
};

QTEST_APPLESS_MAIN(AlternativesTest)
#include "alternatives_test.moc"
