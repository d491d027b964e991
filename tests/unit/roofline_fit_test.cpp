#include "engine/core/random.h"
#include "engine/core/units.h"
#include "engine/cost/roofline.h"
#include "engine/formats/calibration_file.h"
#include "tests/support/support.h"

#include <cmath>

using namespace vernier;
using namespace vernier::testing;

namespace {

constexpr double kibi = 1024;
constexpr double mebi = 1024 * kibi;

CalibrationRow row(const std::string& kernel, double working_set, Count flops, Count bytes, DType input = DType::F32) {
    return {.backend = "cpu",
            .kernel = kernel,
            .input = input,
            .working_set = static_cast<Index>(working_set),
            .timings = 5,
            .seconds = 1,
            .median_seconds = 1.01,
            .flops = flops,
            .bytes = bytes};
}

struct Level {
    double bytes;
    double bandwidth;
};

/// Past a cache's size, the rate falls to the next level's in a straight line on log-log axes, over `ramp` doublings.
/// The fit's model has no such shape.
double bandwidth_at(const std::vector<Level>& levels, double working_set, double ramp) {
    double rate = levels.front().bandwidth;
    for (std::size_t i = 1; i < levels.size(); ++i) {
        const double past = std::clamp(std::log2(working_set / levels[i - 1].bytes) / ramp, 0.0, 1.0);
        rate *= std::pow(levels[i].bandwidth / levels[i - 1].bandwidth, past);
    }
    return rate;
}

/// Each row is up to `noise` slower than the truth, and one size in ten loses half of its speed.
Calibration swept(const std::vector<Level>& levels, double ramp, double noise, RandomKey key) {
    Calibration calibration;
    for (Index step = 0; step <= 64; ++step) {
        const double bytes = 15 * kibi * std::exp2(static_cast<double>(step) / 4);
        const double dip = noise > 0 && key.child("dips").below(10, step) == 0 ? 0.5 : 1;
        for (const char* kernel : {"copy", "triad"}) {
            const double rate = bandwidth_at(levels, bytes, ramp) * dip * (1 - noise * key.child(kernel).uniform(step));
            calibration.rows.push_back(row(kernel, bytes, {}, {rate, true}));
        }
    }
    return calibration;
}

Leg leg_of(const std::optional<Leg>& leg) {
    return leg.value_or(Leg{.row = -1});
}

} // namespace

class RooflineFitTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void estimated_counts_set_no_roof() {
        Calibration calibration{.rows = {row("matmul", 1e9, {200e9, true}, {900e9, false}),
                                         row("guess", 1e9, {800e9, false}, {950e9, false})}};
        Roofline fit = fit_roofline(calibration);
        QCOMPARE(fit.peak_flops(), 200e9);
        QVERIFY(!fit.peak_bandwidth());
        QCOMPARE(fit.levels.size(), 1);
        QVERIFY(fit.warnings.at(0).starts_with("main memory's bandwidth is unconstrained"));

        calibration.rows.push_back(row("triad", 1e9, {5e9, true}, {30e9, true}));
        calibration.rows.push_back(row("copy", 1e9, {0, true}, {20e9, true}));
        fit = fit_roofline(calibration);
        QCOMPARE(fit.peak_bandwidth(), 30e9);
        QCOMPARE(leg_of(fit.levels.back().bandwidth).row, 2);
        QCOMPARE(leg_of(fit.compute.at(DType::F32).flops).row, 0);
        QVERIFY(fit.warnings.empty());
    }

    void each_type_has_its_own_roof() {
        Calibration calibration{.rows = {row("peak", 0, {90e9, true}, {}, DType::BF16),
                                         row("matmul", 1e6, {95e9, true}, {1e6, false}, DType::BF16),
                                         row("guess", 0, {99e9, false}, {}, DType::F16)}};
        calibration.rows[1].native = false;
        const Roofline fit = fit_roofline(calibration);
        QCOMPARE(fit.peak_flops(DType::BF16), 95e9);
        QVERIFY(!fit.compute.at(DType::BF16).native);
        QVERIFY(!fit.peak_flops() && !fit.peak_flops(DType::F16) && !fit.peak_flops(DType::E4M3) && !fit.launch);
    }

    void a_steady_load_is_noticed_until_an_idle_calibration_joins_it() {
        Calibration calibration{
            .rows = {row("peak", 0, {41e9, true}, {}), row("triad", 1e9, {5e9, true}, {30e9, true})}};
        calibration.rows[0].core_share = 0.25;
        QVERIFY(fit_roofline(calibration).warnings.at(0).starts_with("the machine was loaded"));
        calibration.rows.push_back(row("peak", 0, {329e9, true}, {}));
        calibration.rows.back().core_share = 0.98;
        QVERIFY(fit_roofline(calibration).warnings.empty());
    }

    void no_rows_constrain_nothing() {
        const Roofline fit = fit_roofline({});
        QVERIFY(!fit.peak_flops() && !fit.peak_bandwidth());
        QCOMPARE(fit.level_for(1).name, "main memory");
        QCOMPARE(fit.warnings.size(), 2);
    }

    void the_levels_of_a_known_machine_are_found() {
        const std::vector<std::vector<Level>> machines{
            {{64 * kibi, 500e9}, {2 * mebi, 220e9}, {32 * mebi, 130e9}, {0, 30e9}},
            {{96 * kibi, 300e9}, {8 * mebi, 100e9}, {0, 40e9}},
            {{40 * mebi, 5000e9}, {0, 3000e9}},
            {{0, 10e9}}};
        constexpr double noise = 0.08;
        for (const std::vector<Level>& levels : machines) {
            for (Index seed = 0; seed < 12; ++seed) {
                const double ramp = std::array{0.01, 0.5, 1.0}.at(seed % 3);
                const Roofline fit = fit_roofline(swept(levels, ramp, noise, RandomKey(seed)));
                QCOMPARE(fit.levels.size(), levels.size());
                for (std::size_t i = 0; i < levels.size(); ++i) {
                    // A level's rows may have a tenth of their time saved by the cache before it.
                    const double rate = leg_of(fit.levels[i].bandwidth).value / levels[i].bandwidth;
                    QVERIFY2(rate > 1 - noise && rate < 1 / 0.9, qPrintable(QString::number(rate)));
                    // Sizes are a quarter of a doubling apart, and two dips in a row may hide two of them.
                    const double size =
                        static_cast<double>(fit.levels[i].bytes.value_or(1)) / std::max(levels[i].bytes, 1.0);
                    QVERIFY2(std::abs(std::log2(size)) <= 0.75, qPrintable(QString::number(size)));
                }
            }
        }
    }

    void overheads_at_small_sizes_make_no_level() {
        Calibration calibration = swept({{40 * mebi, 5000e9}, {0, 3000e9}}, 0.5, 0, RandomKey(0));
        for (CalibrationRow& each : calibration.rows) {
            each.bytes.value *= std::min(1.0, static_cast<double>(each.working_set) / (4 * mebi));
        }
        const Roofline fit = fit_roofline(calibration);
        QCOMPARE(fit.levels.size(), 2);
        QCOMPARE(fit.level_for(mebi).name, "cache 1");
        QCOMPARE(fit.level_for(100 * mebi).name, "main memory");
    }

    void main_memory_needs_rows_well_past_the_last_cache() {
        Calibration calibration = swept({{mebi, 300e9}, {0, 100e9}}, 0.5, 0, RandomKey(0));
        calibration.machine.last_cache_bytes = 200 * mebibyte;
        QVERIFY(fit_roofline(calibration).peak_bandwidth());
        calibration.machine.last_cache_bytes = 300 * mebibyte;
        QVERIFY(!fit_roofline(calibration).peak_bandwidth());
    }

    void a_small_step_far_past_the_caches_is_no_cache() {
        Calibration calibration = swept({{8 * mebi, 200e9}, {250 * mebi, 45e9}, {0, 32e9}}, 0.5, 0, RandomKey(0));
        calibration.machine.last_cache_bytes = 8 * mebibyte;
        QCOMPARE(fit_roofline(calibration).levels.size(), 2);
        QCOMPARE(fit_roofline(calibration).peak_bandwidth().value_or(0), 45e9);
    }

    void a_noisy_machine_is_warned_of() {
        Calibration calibration{.rows = {row("triad", 1e9, {5e9, true}, {30e9, true})}};
        QVERIFY(fit_roofline(calibration).warnings.empty());
        calibration.rows[0].median_seconds = 1.4;
        QVERIFY(QString::fromStdString(fit_roofline(calibration).warnings.at(0)).contains("40% slower"));
    }

    void a_stored_calibration_opens_and_is_saved_unchanged() {
        const Calibration stored = load_calibration(fixture("calibration-v1.json"));
        QCOMPARE(stored.machine.threads, 2);
        QCOMPARE(std::ssize(stored.rows), stored.calibration_runs.at(0).rows);
        const TemporaryFolder folder;
        save_calibration(folder.path() / "again.json", stored);
        QVERIFY(load_calibration(folder.path() / "again.json") == stored);
        QVERIFY(is_calibration(folder.path() / "again.json"));
        QVERIFY(!is_calibration(fixture("policy-v1.json")) && !is_calibration(folder.path()));
    }
};

QTEST_APPLESS_MAIN(RooflineFitTest)
#include "roofline_fit_test.moc"
