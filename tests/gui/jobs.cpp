// The job layer by itself. This is built with ThreadSanitizer, which fails it on a race.

#include "app/workbench/detached.h"
#include "app/workbench/job_queue.h"
#include "tests/support/support.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>

using namespace vernier;
using namespace vernier::testing;
using namespace vernier::workbench;
using State = QueuedJob::State;

namespace {

/// Talks as fast as it can until it is stopped, as a tiny model's run does.
QString chatter(JobMonitor& monitor) {
    for (Index step = 1; !monitor.stop_requested(); ++step) {
        monitor.wait_while_paused();
        monitor.logged(StepEvent{.step = step});
        monitor.progress({"train", Progress::Unit::Steps, step, step + 1, 1});
        QThread::usleep(50);
    }
    if (monitor.cancel_requested()) {
        throw stopped();
    }
    return "saved";
}

} // namespace

class JobsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_job_is_heard_in_order_and_can_be_paused_and_stopped() {
        JobRunner runner;
        Index steps = 0;
        connect(&runner, &JobRunner::logged, [&](const std::vector<RunEvent>& events) {
            QCOMPARE(std::get<StepEvent>(events.at(0)).step, ++steps);
        });
        const QSignalSpy held(&runner, &JobRunner::held);
        const QSignalSpy finished(&runner, &JobRunner::finished);
        runner.start(chatter);
        QTRY_VERIFY(steps > 100);
        runner.set_paused(true);
        QTRY_COMPARE(held.size(), 1);
        const Index at_pause = steps;
        runner.set_paused(false);
        QTRY_VERIFY(steps > at_pause);
        runner.request_stop();
        runner.set_paused(true); // Too late.
        QTRY_COMPARE(finished.size(), 1);
        QVERIFY(!runner.is_busy());
    }

    void only_the_latest_job_is_heard() {
        JobRunner runner;
        std::vector<Index> batches;
        connect(&runner, &JobRunner::planned,
                [&](const PlanReport& report) { batches.push_back(report.options.batch); });
        for (Index batch = 1; batch <= 6; ++batch) {
            runner.start(chatter);
            runner.start([batch](JobMonitor& monitor) {
                monitor.planned({.options = {.batch = batch}});
                return QString();
            });
        }
        QTRY_VERIFY(!runner.is_busy());
        QCOMPARE(batches, std::vector<Index>{6});
        runner.start(chatter);
        runner.set_paused(true); // The runner ends it as it goes.
    }

    void the_queue_takes_its_jobs_in_turn_whatever_becomes_of_each() {
        JobQueue queue;
        const QAbstractItemModelTester tester(&queue, QAbstractItemModelTester::FailureReportingMode::QtTest);
        queue.add({"stopped", Activity::Training, chatter});
        queue.add({"cancelled", Activity::Training, chatter});
        queue.add({"never", Activity::Training, chatter});
        queue.add({"bad", Activity::Other, [](JobMonitor& monitor) -> QString {
                       monitor.warn("mind this");
                       throw bad_input("a.txt: line 3: no");
                   }});
        queue.add(
            {"broken", Activity::Other, [](JobMonitor& /*monitor*/) -> QString { throw std::out_of_range("at"); }});
        const std::deque<QueuedJob>& jobs = queue.jobs();
        QTRY_VERIFY(!queue.index(0, JobQueue::TimeLeft).data().toString().isEmpty());
        QVERIFY(jobs[1].state == State::Waiting);
        queue.cancel(2);
        queue.stop_running();
        QTRY_VERIFY(jobs[1].state == State::Running);
        queue.cancel(1);
        QTRY_VERIFY(jobs.back().is_over());

        std::vector<State> states(jobs.size());
        std::ranges::transform(jobs, states.begin(), &QueuedJob::state);
        QVERIFY(states == std::vector({State::Done, State::Cancelled, State::Cancelled, State::Failed, State::Failed}));
        QVERIFY(jobs[3].log.join('\n').contains(QRegularExpression("Warning: mind this\n.*a.txt: line 3: no")));
        QVERIFY(jobs[4].news.startsWith("internal fault"));
    }

    void a_run_is_followed_as_it_grows_and_when_it_is_cut_back() {
        const TemporaryFolder run;
        File log(run.path() / events_file, File::Mode::Append);
        const auto line = [](Index step, double seconds) {
            return to_line(StepEvent{.step = step, .seconds = seconds}) + '\n';
        };
        JobRunner runner;
        std::vector<Index> steps;
        connect(&runner, &JobRunner::began, [&] { steps.clear(); });
        connect(&runner, &JobRunner::logged, [&](const std::vector<RunEvent>& events) {
            for (const RunEvent& event : events) {
                steps.push_back(std::get<StepEvent>(event).step);
            }
        });
        runner.start(Detached::follow(RunTail(run.path())));
        log.write(line(1, 1) + line(2, 1) + line(3, 1).substr(0, 20));
        QTRY_COMPARE(steps, (std::vector<Index>{1, 2}));
        log.write(line(3, 1).substr(20));
        QTRY_COMPARE(steps, (std::vector<Index>{1, 2, 3}));
        log.truncate(std::ssize(line(1, 1)));
        log.write(line(2, 2) + line(3, 2) + line(4, 2)); // As long again, and more, before the next look.
        QTRY_COMPARE(steps, (std::vector<Index>{1, 2, 3, 4}));
    }
};

// Qt Test's watchdog is joined by code that the sanitizer cannot see. The job layer has no QWaitCondition.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's hook
extern "C" const char* __tsan_default_suppressions() {
    return "race:QWaitCondition::~QWaitCondition\ncalled_from_lib:libQt6Test.so\n";
}

QTEST_GUILESS_MAIN(JobsTest)
#include "jobs.moc"
