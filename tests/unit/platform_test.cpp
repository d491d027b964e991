#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

/// A machine's proc/ and sys/, with 64 MiB free.
struct FakeRoot {
    TemporaryFolder root;

    explicit FakeRoot(const std::map<std::string, std::string>& files) {
        for (const auto& [name, content] : files) {
            make_folders((root.path() / name).parent_path());
            write_file(root.path() / name, content);
        }
        write_file(root.path() / "proc/meminfo", "MemAvailable:   65536 kB\n");
    }
};

} // namespace

class PlatformTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        if (QSysInfo::kernelType() != "linux") {
            QSKIP("these are the limits that Linux sets");
        }
    }

    void a_job_under_slurm_has_the_limits_of_its_version_1_groups() {
        const std::string job = "sys/fs/cgroup/memory/slurm/job_7/";
        const FakeRoot machine(
            {{"proc/self/cgroup", "5:memory:/slurm/job_7/step_0\n4:cpu,cpuacct:/slurm/job_7\n0::/\n"},
             {job + "memory.limit_in_bytes", "9000000\n"},
             {job + "memory.usage_in_bytes", "3000000\n"},
             {job + "memory.stat", "inactive_file 5\ntotal_inactive_file 1000000\n"},
             {job + "step_0/memory.limit_in_bytes", "9223372036854771712\n"},
             {"sys/fs/cgroup/cpu/slurm/job_7/cpu.cfs_quota_us", "100000\n"},
             {"sys/fs/cgroup/cpu/slurm/job_7/cpu.cfs_period_us", "100000\n"}});
        QCOMPARE(available_memory(machine.root.path()), 7'000'000);
        QCOMPARE(usable_cores(machine.root.path()), 1);
    }

    void the_threads_of_one_core_count_once() {
        std::map<std::string, std::string> files{{"proc/self/cgroup", ""}};
        for (unsigned cpu = 0; cpu < 256; ++cpu) {
            files[fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)] = "0-1023\n";
        }
        QCOMPARE(usable_cores(FakeRoot(files).root.path()), 1);
    }

    void a_container_has_those_of_its_version_2_group() {
        const FakeRoot machine({{"proc/self/cgroup", "0::/box\n"},
                                {"sys/fs/cgroup/box/memory.max", "9000000\n"},
                                {"sys/fs/cgroup/box/memory.current", "3000000\n"},
                                {"sys/fs/cgroup/box/cpu.max", "50000 100000\n"}});
        QCOMPARE(available_memory(machine.root.path()), 6'000'000);
        QCOMPARE(usable_cores(machine.root.path()), 1);
    }

    void with_no_limit_it_has_the_machines_memory() {
        const FakeRoot machine({{"proc/self/cgroup", "0::/box\n"}, {"sys/fs/cgroup/box/memory.max", "max\n"}});
        QCOMPARE(available_memory(machine.root.path()), 64 * mebibyte);
    }
};

QTEST_GUILESS_MAIN(PlatformTest)
#include "platform_test.moc"
