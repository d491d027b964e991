#include "engine/formats/policy_file.h"
#include "engine/options/project.h"
#include "engine/results/run_tail.h"
#include "engine/results/run_writer.h"
#include "engine/train/open_workload.h"
#include "tests/support/rig.h"

#include <QCoreApplication>

using namespace vernier;
using namespace vernier::testing;

class ProjectTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_project_moves_with_its_folder() {
        const TemporaryFolder home;
        const fs::path before = home.path() / "before";
        make_folders(before);
        RunOptions options{.model = "openai-community/gpt2", .data = before / "rows/a.txt", .out = home.path() / "run"};
        options.policy = policy_source(parse_policy(R"({"version": 1, "pins": {"wte.weight": "bf16"}})"));
        options.lora = 4;
        save_project(before / "a.vernier", options);
        QVERIFY(load_project(before / "a.vernier") == options);
        rename_path(before, home.path() / "after");
        options.data = home.path() / "after/rows/a.txt";
        QVERIFY(load_project(home.path() / "after/a.vernier") == options);
    }

    void the_first_format_opens() {
        const RunOptions options = load_project(fixture("project-v1.vernier"));
        QCOMPARE(options.model, fixture("models/gpt2").string());
        QVERIFY(options.steps == 3 && options.lr == 0.001 && options.tuning == "auto");
        QCOMPARE(load_policy(options.policy).rules.size(), 1U);
    }

    void only_a_project_is_replaced_or_taken_for_one() {
        const TemporaryFolder home;
        write_file(home.path() / "config.json", "{}");
        VERIFY_ERROR("is no project", save_project(home.path() / "config.json", {}));
        VERIFY_ERROR("expected vernier-project", load_project(fixture("run-v1/run.json")));
        write_file(home.path() / "a.vernier", R"({"format": "vernier-project", "version": 2})");
        VERIFY_ERROR("a newer Vernier wrote this project", load_project(home.path() / "a.vernier"));
    }

    void a_command_has_what_differs_from_the_defaults() {
        RunOptions options{.model = "my model", .out = "runs/a", .batch = 4, .pack = true, .system = "- it's $HOME"};
        QCOMPARE(command_line(options), R"(vernier train 'my model' --pack '--system=- it'\''s $HOME' --out runs/a)");
        options = {.model = "gpt2", .out = "runs/a", .target = "h100"};
        QCOMPARE(command_line(options), "vernier plan gpt2 --target h100");
    }

    void a_runs_writer_is_found_while_it_holds_the_lock() {
        const TemporaryFolder run;
        QVERIFY(!writer_of(run.path()));
        {
            const RunLock lock(run.path());
            QVERIFY(writer_of(run.path()) == QCoreApplication::applicationPid());
        }
        QVERIFY(!writer_of(run.path()));
    }

    void a_cancel_ends_a_step_that_has_begun() {
        struct Canceller final : Monitor {
            mutable std::atomic<Index> kernels_left = 1'000'000;
            [[nodiscard]] bool cancel_requested() const override { return --kernels_left < 0; }
        } monitor;
        const Workload workload = open_workload(options_for("gpt2"), monitor);
        LoadedModel loaded(workload, prepare(workload, {Purpose::Train}, monitor), monitor);
        Trainer trainer(loaded[0], 0);
        const std::vector<Row> rows = workload.data.rows.rows();
        monitor.kernels_left = 10;
        VERIFY_ERROR("stopped", trainer.step(1, std::span(rows).first(4), 0.01));
        QCOMPARE(monitor.kernels_left.load(), -1);
    }
};

QTEST_APPLESS_MAIN(ProjectTest)
#include "project_test.moc"
