#include "engine/planner/prediction.h"
#include "engine/tools/calibration/sample_steps.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/open_workload.h"
#include "tests/support/support.h"

#include <set>

using namespace vernier;
using namespace vernier::testing;

class SampleStepsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_timed_step_gives_what_a_plain_one_does() {
        Monitor quiet;
        const Workload workload =
            open_workload({.model = fixture("models/gpt2"), .device = "cpu", .seq = 16, .accumulate = 2}, quiet);
        const PlanSet plans = prepare(workload, {Purpose::Train}, quiet);
        StepTimer timer(workload, plans, quiet);
        const StepEvent before = timer.warm_up();
        const Timeline timeline = timer.timed_step();
        QCOMPARE(timeline.kernels.size(), launch_order(*plans.report.plan, 2).size());
        double last_end = 0;
        for (const Timeline::Lap& lap : timeline.kernels) {
            QVERIFY(last_end <= lap.start && lap.start <= lap.end);
            last_end = lap.end;
        }
        QVERIFY(last_end <= timeline.seconds);
        QCOMPARE(timer.step().grad_norm, before.grad_norm);
    }

    void the_samples_cover_the_costly_ops_and_set_no_roof() {
        Monitor quiet;
        Calibration calibration{.calibration_runs = {{}}};
        add_sample_steps(calibration, {.device = "cpu"}, true, quiet);
        QCOMPARE(calibration.calibration_runs[0].rows, std::ssize(calibration.rows));
        std::set<std::string> kernels;
        for (const CalibrationRow& row : calibration.rows) {
            QVERIFY(!row.flops.exact && !row.bytes.exact && row.seconds <= row.median_seconds);
            kernels.insert(row.kernel);
        }
        for (const char* op : {"matmul", "fused_matmul", "attention", "attention_backward", "head_loss", "adamw",
                               "norm", "gate", "rope", "dropout"}) {
            QVERIFY2(kernels.contains(sample_kernel(op)), op);
        }
    }
};

QTEST_GUILESS_MAIN(SampleStepsTest)
#include "sample_steps_test.moc"
