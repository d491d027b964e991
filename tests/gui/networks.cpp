#include "engine/models/demos.h"
#include "engine/results/run_folder.h"
#include "engine/results/train_result.h"
#include "tests/gui/desk.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

/// The moons demo's files, as a user's own.
void open_moons(Desk& desk) {
    const Demo& moons = find_demo("moons");
    const fs::path& folder = desk.out.path();
    moons.build().save(folder / "moons.json");
    nn::save(moons.generate(200, 0), folder / "points.safetensors");
    desk.open((folder / "moons.json").c_str());
    desk.type("data", (folder / "points.safetensors").c_str());
    desk.wait();
    desk.type("out", (folder / "run").c_str());
    desk.wait();
}

QTableWidget& table_of(Desk& desk, const QString& page) {
    return desk.find<QTableWidget>(page + "_table");
}

} // namespace

class NetworkPanelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { qputenv("PATH", VERNIER_PROGRAMS ":" + qgetenv("PATH")); }

    void a_demo_of_the_library_starts_from_the_start_page() {
        Desk desk;
        desk.take_pictures("start");
        desk.click("demo_moons");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.settled.last()[1].toString().contains("of 1,000 held-out questions"));
        QCOMPARE(desk.points(), find_demo("moons").steps);
        desk.take_pictures("moons");
    }

    void a_graph_file_shows_its_arrays_and_its_scaling() {
        Desk desk;
        open_moons(desk);
        desk.window.show_panel("data");
        desk.rest();
        QCOMPARE(table_of(desk, "arrays").item(0, 2)->text(), "[200, 2]");
        desk.take_pictures("arrays");

        desk.type("target", "a100");
        QCOMPARE(desk.wait(), 0);
        desk.window.show_panel("roofline");
        desk.find<QDoubleSpinBox>("link_latency").setValue(1000);
        desk.click("predict_scaling");
        QCOMPARE(desk.wait(), 0);
        // A ring of 64 takes 126 messages of a millisecond, beside which all else is small.
        QCOMPARE(table_of(desk, "scaling").item(6, 1)->text(), "126 ms");
        desk.take_pictures("scaling");
    }

    void ranks_train_stop_and_resume_from_the_window() {
        if (VERNIER_MPI == 0) {
            QSKIP("this build has no MPI");
        }
        Desk desk;
        open_moons(desk);
        for (const auto& [key, value] : {std::pair{"ranks", "2"}, {"steps", "1000000"}}) {
            desk.type(key, value);
            QCOMPARE(desk.wait(), 0);
        }
        desk.window.show_panel("train");
        desk.click("start");
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 10, 60'000);
        desk.take_pictures("ranks");
        desk.click("main");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.settled.last()[1].toString().startsWith("Stopped after"));

        const fs::path run = desk.out.path() / "run";
        TrainResult stopped;
        for (const RunEvent& event : read_run(run).events) {
            stopped.add(event);
        }
        desk.type("steps", QString::number(stopped.steps + 5));
        QCOMPARE(desk.wait(), 0);
        desk.click("resume");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(read_run(run).options.ranks, 2);
        QVERIFY(
            desk.settled.last()[1].toString().startsWith(QStringLiteral("Finished %1 step").arg(stopped.steps + 5)));
    }
};

QTEST_MAIN(NetworkPanelsTest)
#include "networks.moc"
