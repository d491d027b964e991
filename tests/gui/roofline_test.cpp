#include "engine/core/units.h"
#include "engine/formats/calibration_file.h"
#include "engine/formats/tuning_file.h"
#include "engine/models/open_model.h"
#include "engine/tools/profiling/profile.h"
#include "engine/tools/tuning/layout_advice.h"
#include "tests/gui/desk.h"
#include "views/qt_string.h"
#include "views/roofline/profile_model.h"
#include "views/roofline/roofline_panel.h"
#include "views/roofline/roofline_plot.h"
#include "views/roofline/sheet.h"

#include <QAbstractItemModelTester>
#include <QSpinBox>
#include <QTableWidget>

using namespace vernier;
using namespace vernier::testing;
using namespace vernier::views;

namespace {

/// 50 GFLOP/s, 100 GB/s up to 1 MiB, and 10 GB/s beyond.
Calibration made_up() {
    Calibration calibration{{"cpu", "<b>made up</b>", 2, 1 << 20}};
    const auto add = [&](const char* kernel, Index working_set, double flops, double bytes) {
        calibration.rows.push_back(
            {"cpu", kernel, "", DType::F32, true, working_set, 3, 1, 1, {flops, true}, {bytes, true}});
    };
    add("peak", 0, 50e9, 0);
    for (Index size = 1 << 13; size <= 1 << 28; size *= 2) {
        add("triad", size, 0, size <= 1 << 20 ? 100e9 : 10e9);
    }
    return calibration;
}

struct RooflineDesk : Desk {
    RooflinePanel& panel = find<RooflinePanel>();
    const Measurements& measured = *document.measurements;
    ProfileModel& rows = find<ProfileModel>();
    QAbstractItemModelTester tester{&rows};

    int open_calibration() {
        save_calibration(out.path() / "calibration.json", made_up());
        return open((out.path() / "calibration.json").c_str());
    }

    int open_model() {
        type("location", path_of("gpt2"));
        type("seq", "16");
        return wait();
    }

    Profile profile() {
        click("profile");
        ensure(wait() == 0, "the profile is made");
        return measured.profile.value_or(Profile{});
    }

    double number(int row, int column) { return rows.index(row, column).data(ProfileModel::number_role).toDouble(); }
};

} // namespace

class RooflineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", cache_.path().c_str()); }

    void a_calibration_opens_with_its_fit() {
        RooflineDesk desk;
        QCOMPARE(desk.open_calibration(), 0);
        QVERIFY(desk.panel.isVisible());
        QVERIFY(!desk.find<QPushButton>("profile").isEnabled());
        const QLabel& machine = desk.find<QLabel>("roofline_machine");
        QCOMPARE(machine.textFormat(), Qt::PlainText);
        QVERIFY(machine.text().contains("50.0 GFLOP/s") && machine.text().contains("10.0 GB/s"));
        const QCPGraph& levels = desk.find<QCPGraph>("levels");
        QCOMPARE(levels.dataCount(), 4);
        QCOMPARE(levels.dataMainValue(0), 100.0);
        QCOMPARE(levels.dataMainKey(1), static_cast<double>(fit_roofline(made_up()).levels[0].bytes.value_or(0)));
        QCOMPARE(levels.dataMainValue(3), 10.0);
    }

    void the_window_shows_the_engines_profile_beside_the_one_before() {
        RooflineDesk desk;
        QCOMPARE(desk.open_calibration(), 0);
        QCOMPARE(desk.open_model(), 0);
        desk.window.show_panel("roofline");
        const Profile before = desk.profile();
        QCOMPARE(desk.rows.columnCount(), int{ProfileModel::Before});
        desk.type("batch", "2");
        QCOMPARE(desk.wait(), 0);
        const Profile shown = desk.profile();

        Monitor quiet;
        const Profile own = profile_step({.model = fixture("models/gpt2"),
                                          .batch = 2,
                                          .seq = 16,
                                          .calibration = desk.out.path() / "calibration.json"},
                                         1, quiet);
        QCOMPARE(desk.rows.rowCount(), std::ssize(own.ops));
        for (int i = 0; i < desk.rows.rowCount(); ++i) {
            const ProfileRow& row = shown.ops[i];
            const auto in = [&](const Profile& other) {
                return *std::ranges::find(other.ops, row.identity(), &ProfileRow::identity);
            };
            QCOMPARE(desk.number(i, ProfileModel::Flops), in(own).cost.flops);
            QCOMPARE(desk.number(i, ProfileModel::Bytes), in(own).cost.bytes);
            QCOMPARE(desk.rows.index(i, ProfileModel::Roof).data().toString().toStdString(), in(own).limit_name());
            QCOMPARE(desk.number(i, ProfileModel::Seconds), row.seconds);
            QCOMPARE(desk.number(i, ProfileModel::Recoverable), row.recoverable_seconds);
            QCOMPARE(desk.number(i, ProfileModel::Before), in(before).seconds);
        }
        const std::string words = desk.find<QLabel>("roofline_step").text().toStdString();
        for (const double seconds :
             {shown.step_seconds, before.step_seconds, own.predicted_step_seconds.value_or(-1)}) {
            QVERIFY2(words.find(format_seconds(seconds)) != std::string::npos, words.c_str());
        }

        const auto head = std::ranges::find(shown.ops, "head_loss", &ProfileRow::op);
        Desk::click_item(desk.find<QTableView>("profile_table"),
                         desk.rows.index(static_cast<int>(head - shown.ops.begin()), 0));
        const QCPGraph& marked = desk.find<QCPGraph>("marked");
        QCOMPARE(marked.dataCount(), 1);
        QCOMPARE(marked.dataMainKey(0), head->cost.flops / head->cost.bytes);
        QCOMPARE(marked.dataMainValue(0), head->cost.flops / head->seconds / 1e9);

        // Each point has its disc.
        const auto& plot = desk.find<RooflinePlot>();
        QCOMPARE(plot.itemCount(), desk.find<QCPGraph>("points").dataCount());
        QVERIFY(desk.text("bottleneck").contains(qt(shown.ops.front().name())));

        desk.choose("roofline_rows", "modules");
        QCOMPARE(desk.rows.rowCount(), std::ssize(own.modules));
        QCOMPARE(marked.dataCount(), 1); // The head is still picked.
    }

    void measuring_has_the_machine_to_itself_and_can_be_stopped() {
        RooflineDesk desk;
        QCOMPARE(desk.open_model(), 0);
        desk.window.show_panel("roofline");
        desk.click("calibrate");
        QVERIFY(!desk.find<QPushButton>("start").isEnabled() && !desk.find<QPushButton>("profile").isEnabled());
        desk.click("main");
        QVERIFY(desk.wait() != 0);
        QCOMPARE(desk.find<QLabel>("roofline_status").text(), "Stopped.");
        QVERIFY(!desk.measured.calibration);

        desk.start_training("100000");
        QVERIFY(!desk.find<QPushButton>("calibrate").isEnabled() && !desk.find<QPushButton>("profile").isEnabled());
        desk.click("main");
        QVERIFY(desk.wait() >= 0);
    }

    void tuning_shows_its_answer_and_keeps_it_unless_it_is_stopped() {
        RooflineDesk desk;
        QCOMPARE(desk.open_model(), 0);
        desk.window.show_panel("roofline");
        const fs::path kept = cache_.path() / "vernier/tunings";
        desk.click("tune_kernels");
        desk.click("main");
        QVERIFY(desk.wait() != 0);
        QVERIFY(!fs::exists(kept));

        desk.find<QSpinBox>("tuning_time").setValue(3);
        desk.click("tune_kernels");
        QCOMPARE(desk.wait(), 0);
        const bool has_gain = load_tuning(fs::directory_iterator(kept)->path()) != Tuning{};
        const QLabel& text = desk.find<QLabel>("tuning_text");
        QVERIFY2(text.isVisible() && text.text().startsWith(has_gain ? "Kept: " : "No gain: "),
                 qPrintable(text.text()));
        fs::remove_all(kept);
    }

    void the_advice_and_the_sweep_are_the_engines() {
        RooflineDesk desk;
        desk.type("lora", "2");
        QCOMPARE(desk.open_model(), 0);
        desk.click("advise");
        QCOMPARE(desk.wait(), 0);
        Monitor quiet;
        const report::Section own =
            advice_section(advise_layout({.model = fixture("models/gpt2"), .seq = 16, .lora = 2}, {}, quiet));
        const auto& rows = std::get<report::Table>(own.blocks.back()).rows;
        const QTableWidget& advice = desk.find<QTableWidget>("advice_table");
        QCOMPARE(advice.rowCount(), std::ssize(rows));
        for (int row = 0; row < advice.rowCount(); ++row) {
            for (int column = 0; column < 5; ++column) {
                QCOMPARE(advice.item(row, column)->text().toStdString(), rows[row][column]);
            }
        }

        desk.click("sweep_model");
        QCOMPARE(desk.wait(), 0);
        const QTableWidget& sweep = desk.find<QTableWidget>("sweep_table");
        QVERIFY(sweep.rowCount() > 0);
        for (int row = 0; row < sweep.rowCount(); ++row) {
            QVERIFY(!advice.findItems(sweep.item(row, 0)->text(), Qt::MatchExactly).empty());
        }
    }

    void a_calibration_is_kept_for_the_next_window() {
        RooflineDesk first;
        first.window.show_panel("roofline");
        first.find<QCheckBox>("quick_calibration").setChecked(true);
        first.click("calibrate");
        QCOMPARE(first.wait(), 0);
        QVERIFY(first.measured.calibration);
        RooflineDesk second;
        QCOMPARE(second.open_model(), 0);
        QTRY_VERIFY(second.measured.calibration == first.measured.calibration);
    }

    void a_calibration_and_a_run_export_in_five_formats() {
        RooflineDesk desk;
        desk.start_training("3");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.open_calibration(), 0);
        const std::map<std::string, std::string> marks{
            {"html", "<svg"}, {"json", "{"}, {"csv", "seconds"}, {"pdf", "%PDF"}, {"png", "PNG"}};
        for (const bool of_run : {false, true}) {
            QVERIFY(desk.find<QPushButton>(of_run ? "export_report" : "export_calibration").isEnabled());
            for (const auto& [extension, mark] : marks) {
                const fs::path path = desk.out.path() / fmt::format("{}.{}", of_run, extension);
                Q_EMIT desk.document.requests.export_report(
                    path.c_str(), of_run ? std::nullopt : std::optional(desk.panel.as_report()));
                QVERIFY(is_for_sheet(path) || desk.wait() == 0);
                QVERIFY2(read_file(path, Index{1} << 26).find(mark) != std::string::npos, path.c_str());
            }
        }
        Q_EMIT desk.document.requests.export_report((desk.out.path() / "nowhere/a.pdf").c_str(), {});
        QVERIFY(desk.find<QLabel>("notice").text().contains("nowhere"));
    }

private:
    TemporaryFolder cache_;
};

QTEST_MAIN(RooflineTest)
#include "roofline_test.moc"
