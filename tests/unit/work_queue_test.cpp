#include "engine/core/error.h"
#include "engine/core/work_queue.h"
#include "tests/support/support.h"

#include <numeric>
#include <vector>

using namespace vernier;
using namespace vernier::testing;

class WorkQueueTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void more_than_the_ring_holds_is_done_in_order_before_the_queue_ends() {
        std::vector<int> given(10000);
        std::iota(given.begin(), given.end(), 0);
        std::vector<int> done;
        {
            WorkQueue queue;
            for (const int number : given) {
                queue.start([&done, number] { done.push_back(number); });
            }
        }
        QCOMPARE(done, given);
    }

    void a_failure_skips_the_rest_and_is_thrown_once() {
        int runs = 0;
        WorkQueue queue;
        queue.start([] { throw unmet("the first"); });
        queue.start([&] { ++runs; });
        queue.drain();
        QCOMPARE(error_of([&] { queue.wait(); }), "the first");
        QCOMPARE(runs, 0);
        queue.run([&] { ++runs; });
        QCOMPARE(runs, 1);
    }
};

QTEST_APPLESS_MAIN(WorkQueueTest)
#include "work_queue_test.moc"
