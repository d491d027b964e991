// Projects, the queue, and the habits of a desktop program.

#include "app/workbench/language.h"
#include "app/workbench/page_stack.h"
#include "engine/options/project.h"
#include "tests/gui/desk.h"
#include "views/frame/guide.h"

#include <QAbstractItemModelTester>
#include <QAccessible>

using namespace vernier;
using namespace vernier::testing;
using workbench::JobQueue;
using workbench::QueuedJob;

namespace {

const JobQueue& queue_of(Desk& desk) {
    return dynamic_cast<const JobQueue&>(*desk.find<QTableView>("job_table").model());
}

} // namespace

class DesktopTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { QDir::setCurrent(home_.path().c_str()); }

    void edits_of_the_form_and_of_the_policy_share_one_history() {
        Desk desk;
        desk.type("epochs", "3");
        desk.type("steps", "5"); // That clears the epochs.
        desk.click("add_rule");
        for (const auto& [rules, steps, epochs] : {std::tuple{0U, "5", ""}, {0U, "", "3"}, {0U, "", ""}}) {
            desk.trigger("undo");
            QVERIFY(desk.policy().rules.size() == rules && desk.find<QLineEdit>("steps").text() == steps &&
                    desk.find<QLineEdit>("epochs").text() == epochs);
        }
        QVERIFY(!desk.find<QAction>("undo").isEnabled() && !desk.window.isWindowModified());
        desk.trigger("redo");
        QVERIFY(desk.find<QLineEdit>("epochs").text() == "3" && desk.window.isWindowModified());
    }

    void the_undo_key_works_in_a_field_that_is_not_being_edited() {
        Desk desk;
        desk.window.show_panel("train");
        desk.window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&desk.window));
        desk.type("batch", "8");
        auto& other = desk.find<QLineEdit>("seq");
        other.setFocus();
        QTest::keyClick(&other, Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(desk.find<QLineEdit>("batch").text(), QString::number(RunOptions{}.batch));
    }

    void unsaved_changes_are_asked_about() {
        Desk desk;
        const QString file = (desk.out.path() / "a.vernier").c_str();
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        desk.type("lr", "0.25");
        Desk::answer(QMessageBox::Cancel);
        QVERIFY(!desk.window.close());
        QVERIFY(desk.window.project().save_to(file) && !desk.window.isWindowModified());
        desk.click("add_rule");
        Desk::answer(QMessageBox::Save);
        desk.trigger("new_project");
        QVERIFY(desk.policy().rules.empty() && desk.find<QLineEdit>("location").text().isEmpty());

        desk.window.drop(file);
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.policy().rules.size() == 1 && desk.find<QLineEdit>("lr").text() == "0.25");
        QCOMPARE(desk.find<QLineEdit>("location").text(), path_of("gpt2"));
        desk.type("lr", "0.5");
        Desk::answer(QMessageBox::Discard);
        QVERIFY(desk.window.close());
        QCOMPARE(load_project(file.toStdString()).lr, 0.25);
    }

    void options_are_saved_by_a_run_only_once_it_has_begun() {
        Desk desk;
        desk.type("steps", "2");
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        desk.click("start"); // It has no data.
        QCOMPARE(desk.wait(), 2);
        QVERIFY(desk.window.isWindowModified());
        desk.start_training("2");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(!desk.window.isWindowModified());

        QCOMPARE(desk.open(desk.out.path().c_str()), 0);
        desk.type("lr", "0.25");
        QCOMPARE(desk.open(path_of("llama-sharded")), 0);
        QCOMPARE(desk.find<QLineEdit>("lr").text(), "0.25");
    }

    void a_damaged_project_is_named_and_changes_nothing() {
        Desk desk;
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        write_file(desk.out.path() / "a.vernier", R"({"format": "vernier-project", "version": 1, "batch": "many"})");
        desk.type("location", (desk.out.path() / "a.vernier").c_str());
        QVERIFY(desk.find<QLabel>("notice").text().contains("a.vernier: batch: expected a whole number"));
        QVERIFY(desk.find<QPushButton>("start").isEnabled());
        write_file(desk.out.path() / "b.vernier",
                   R"({"format": "vernier-project", "version": 1, "model": "other", "policy": "./gone.json"})");
        desk.type("location", (desk.out.path() / "b.vernier").c_str());
        QVERIFY(desk.find<QLabel>("notice").text().contains("gone.json") && desk.find<views::Focus>().plan());
    }

    void the_layout_and_recent_work_are_remembered() {
        const QString file = (home_.path() / "workbench.ini").c_str();
        {
            Desk desk(file);
            QCOMPARE(desk.open(path_of("gpt2")), 0);
            desk.window.show_panel("graph");
            desk.trigger("move_beside");
            QVERIFY(desk.window.close());
        }
        Desk desk(file);
        QVERIFY(desk.find<QWidget>("graph page").isVisible() && desk.find<QWidget>("model page").isVisible());
        desk.rest();
        auto& models = desk.find<QListWidget>("models");
        Q_EMIT models.itemActivated(models.item(0));
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.find<QLineEdit>("location").text(), path_of("gpt2"));
        desk.trigger("reset_layout");
        QVERIFY(desk.find<workbench::PageStack>().docked_names().isEmpty());
    }

    void a_sweep_is_queued_behind_a_run_and_its_runs_are_compared() {
        Desk desk;
        const QAbstractItemModelTester tester(desk.find<QTableView>("job_table").model(),
                                              QAbstractItemModelTester::FailureReportingMode::QtTest);
        desk.start_training("100000000");
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 0, 60'000);
        desk.type("out", "");
        desk.type("steps", "4");
        Desk::in_dialog([](QWidget& dialog) {
            auto& queue = *dialog.findChild<QPushButton*>("sweep_queue");
            dialog.findChild<QLineEdit*>("sweep_rates")->setText("1e-3, fast");
            QVERIFY(!queue.isEnabled());
            dialog.findChild<QLineEdit*>("sweep_rates")->setText("1e-3, 1e-2");
            dialog.findChild<QListWidget*>()
                ->findItems("bf16-mixed", Qt::MatchExactly)
                .at(0)
                ->setCheckState(Qt::Checked);
            queue.click();
        });
        desk.click("queue_sweep");
        const std::deque<QueuedJob>& jobs = queue_of(desk).jobs();
        QVERIFY(jobs.size() == 5 && jobs[1].state == QueuedJob::State::Waiting);
        desk.take_pictures("queue");

        Desk::answer(QMessageBox::Cancel);
        QVERIFY(!desk.window.close() && queue_of(desk).has_waiting());
        desk.click("cancel_job");
        QTRY_VERIFY_WITH_TIMEOUT(jobs.back().is_over(), 60'000);
        QVERIFY(jobs[0].state == QueuedJob::State::Done && saved_by(desk.out.path()));
        desk.rest();
        QCOMPARE(desk.find<QTableWidget>("comparison").columnCount(), 5);
        const RunSummary last = summarize_run("runs/sweep-1/bf16-mixed-lr0.01");
        QVERIFY(last.options.lr == 0.01 && last.options.policy == "bf16-mixed" && last.result.steps == 4);

        // The panels go back to the form's plan, and the sweep's last run is resumed with its own options.
        QTRY_VERIFY(desk.find<views::Focus>().plan()->policy == desk.policy());
        QVERIFY(!desk.find<QLabel>("memory summary").text().contains("that ran it"));
        desk.click("resume");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(summarize_run(last.folder).options.lr, 0.01);
    }

    void a_double_click_starts_one_run_and_cancel_saves_it() {
        Desk desk;
        desk.type("location", path_of("gpt2"));
        desk.type("data", path_of("gpt2/rows.jsonl"));
        desk.type("steps", "100000000");
        desk.click("start");
        desk.click("start"); // It now queues.
        QCOMPARE(queue_of(desk).jobs().size(), 1U);
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 0, 60'000);
        desk.click("cancel_job");
        QTRY_VERIFY_WITH_TIMEOUT(queue_of(desk).jobs()[0].is_over(), 60'000);
        QVERIFY(desk.find<QLabel>("status").text().startsWith("Stopped after"));
    }

    void a_run_from_a_demo_is_resumed_after_the_demo_has_gone() {
        const TemporaryFolder run;
        {
            Desk desk;
            desk.trigger("demo");
            QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 0, 60'000);
            desk.click("main");
            QTRY_VERIFY_WITH_TIMEOUT(desk.document.can->start, 60'000);
            desk.type("out", run.path().c_str());
            desk.type("steps", "2");
            desk.click("start");
            QTRY_VERIFY_WITH_TIMEOUT(saved_by(run.path()) && queue_of(desk).jobs().back().is_over(), 60'000);
        }
        Desk desk;
        QCOMPARE(desk.open(run.path().c_str()), 0);
        desk.type("steps", "3");
        desk.click("resume");
        QTRY_VERIFY_WITH_TIMEOUT(queue_of(desk).jobs().size() == 1 && queue_of(desk).jobs()[0].is_over(), 60'000);
        QCOMPARE(summarize_run(run.path()).result.steps, 3);
    }

    void whatever_takes_the_focus_has_a_name_and_no_shortcut_is_taken_twice() {
        Desk desk;
        for (QWidget* widget : desk.window.findChildren<QWidget*>()) {
            if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr &&
                widget->window() == &desk.window) {
                QVERIFY2(!QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty(),
                         qPrintable(widget->objectName() + ' ' + widget->metaObject()->className() + " in " +
                                    widget->parentWidget()->metaObject()->className()));
            }
        }
        QSet<QKeySequence> taken;
        for (const QAction* action : desk.window.findChildren<QAction*>()) {
            for (const QKeySequence& keys :
                 action->shortcutContext() == Qt::WindowShortcut ? action->shortcuts() : QList<QKeySequence>()) {
                QVERIFY2(!taken.contains(keys), qPrintable(keys.toString()));
                taken << keys;
            }
        }
    }

    void each_panel_fits_a_small_screen_in_each_language() {
        for (const char* language : {"de", "zh_CN", "en"}) {
            workbench::apply_language(language);
            Desk desk;
            QCOMPARE(desk.open(path_of("gpt2")), 0);
            QCOMPARE(desk.find<QPushButton>("estimate").text() == "Estimate t&ime", language == QString("en"));
            QVERIFY(desk.window.width() <= 1366 && desk.window.height() <= 730);
            for (const auto& [name, title, is_on_path] : views::Guide::pages()) {
                desk.window.show_panel(name);
                QCoreApplication::processEvents();
                desk.take_pictures(language + ('-' + name));
                const auto& page = dynamic_cast<QScrollArea&>(*desk.find<workbench::PageStack>().currentWidget());
                QVERIFY2(page.widget()->size() == page.size(), qPrintable(language + (' ' + name)));
            }
        }
    }

    void plots_follow_the_theme() {
        Desk desk;
        for (const char* theme : {"dark", "light"}) {
            desk.trigger(QString("theme ") + theme);
            QTRY_COMPARE(desk.find<views::LossPlot>().legend->textColor().lightness() > 128, theme == QString("dark"));
        }
    }

private:
    TemporaryFolder home_;
};

QTEST_MAIN(DesktopTest)
#include "desktop_test.moc"
