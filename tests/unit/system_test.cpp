// What each system's part of platform.h must do alike.

#include "engine/core/platform.h"
#include "engine/core/thread.h"
#include "engine/core/units.h"
#include "tests/support/support.h"

#include <array>
#include <csignal>
#include <cstring>

#include <dlfcn.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace vernier;
using namespace vernier::testing;

namespace {

/// Starts `sleep`, and ends as soon as that has asked to end with it.
[[noreturn]] void leave_an_orphan() {
    std::array<int, 2> has_asked{};
    char byte = 0;
    if (pipe(has_asked.data()) == 0 && fork() == 0) {
        std::signal(SIGTERM, SIG_DFL); // Qt Test would report it as a crash.
        end_with_parent();
        if (write(has_asked[1], &byte, 1) == 1) {
            execlp("sleep", "sleep", "30", nullptr);
        }
        _exit(1);
    }
    _exit(read(has_asked[0], &byte, 1) == 1 ? 0 : 1);
}

} // namespace

class SystemTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void it_knows_its_own_process() {
        QVERIFY(fs::equivalent(own_program(), QCoreApplication::applicationFilePath().toStdString()));
        QVERIFY(program_of(getpid()) == "system_test");
        QVERIFY(is_alive(getpid()));
        QVERIFY(available_memory() > 0 && usable_cores() > 0);
    }

    void written_pages_are_resident() {
        const Index before = resident_memory();
        const Pages pages(64 * mebibyte, 64);
        std::memset(pages.data(), 1, 64 * mebibyte);
        QVERIFY(resident_memory() - before > 60 * mebibyte);
        QVERIFY(peak_resident_memory() - before > 60 * mebibyte);
    }

    void a_child_ends_with_its_parent() {
        std::array<int, 2> held{}; // It hangs up when the last process that has inherited it ends.
        QCOMPARE(pipe(held.data()), 0);
        const pid_t parent = fork();
        if (parent == 0) {
            leave_an_orphan();
        }
        close(held[1]);
        pollfd hang_up{held[0], POLLIN, 0};
        QCOMPARE(poll(&hang_up, 1, 10'000), 1);
        QTRY_VERIFY(!is_alive(parent)); // It has not been waited for yet.
        int status = -1;
        waitpid(parent, &status, 0);
        QCOMPARE(status, 0);
        close(held[0]);
    }

    void a_library_is_found_by_its_name_and_version() {
        QVERIFY(open_library("z", 1) != nullptr);
        QVERIFY(open_library("z", 999) == nullptr);
        QVERIFY(QString(dlerror()).contains("999"));
    }

    void a_thread_has_a_large_stack() {
        const Thread thread([] {
            std::array<volatile char, 4 * mebibyte> large;
            std::ranges::fill(large, 1);
        });
    }
};

QTEST_GUILESS_MAIN(SystemTest)
#include "system_test.moc"
