// What leads from page to page: cards, the strip, problems at their fields, and the list of runs.

#include "app/workbench/language.h"
#include "engine/core/units.h"
#include "tests/gui/desk.h"
#include "views/engine_words.h"
#include "views/model/run_list.h"

using namespace vernier;
using namespace vernier::testing;
using namespace vernier::views;

class PathTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        work_ = std::make_unique<TemporaryFolder>();
        QDir::setCurrent(work_->path().c_str());
    }

    void sizes_are_read_as_people_write_them() {
        for (const auto& [typed, meant] : {std::pair{"8", "8GiB"},
                                           {"1.5", "1.5GiB"},
                                           {"8 g", "8GiB"},
                                           {"900", "900MiB"},
                                           {"900M", "900MiB"},
                                           {"2411724800", "2300MiB"},
                                           {"8B", "8B"},
                                           {"2 GB", "2 GB"},
                                           {"lots", "lots"}}) {
            QCOMPARE(as_size(typed), meant);
        }
    }

    void the_cards_say_what_fits_and_the_cache_needs_no_network() {
        const fs::path cache = work_->path() / "cache";
        for (const auto& [name, config] : {std::pair{"small", R"({"model_type": "gpt2", "n_layer": 1})"},
                                           {"vast", R"({"model_type": "gpt2", "n_layer": 1, "n_embd": 786432})"},
                                           {"other", R"({"model_type": "bert"})"}}) {
            const fs::path folder = cache / fmt::format("models--some--{}", name);
            make_folders(folder / "refs");
            make_folders(folder / "snapshots/abc");
            write_file(folder / "refs/main", "abc");
            write_file(folder / "snapshots/abc/config.json", config);
        }
        const auto restores = qScopeGuard([] { qunsetenv("HF_HUB_CACHE"); });
        qputenv("HF_HUB_CACHE", cache.c_str());
        Desk desk;
        desk.rest();
        const std::vector<ModelEntry>& models = *desk.document.models;
        QVERIFY(models.at(0).name == "some/small" && models[0].fit == ModelEntry::Fit::Lora &&
                models[0].parameters == 46'473'216);
        QVERIFY(models.at(1).name == "some/vast" && models[1].fit == ModelEntry::Fit::TooLarge);
        QVERIFY(models.at(2).name.starts_with("HuggingFaceTB/"));
        desk.take_pictures("cards");
    }

    void a_problem_stands_at_its_field_and_a_button_mends_it() {
        Desk desk;
        desk.type("data", path_of("gpt2/rows.jsonl"));
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        QCOMPARE(*desk.document.page, "train");
        desk.type("lr", "fast");
        QCOMPARE(desk.text("problem"), "“Learning rate”: expected a number, found 'fast'");
        QVERIFY(desk.find<QLineEdit>("lr").parentWidget()->isAncestorOf(&desk.find<QLabel>("problem")));
        desk.take_pictures("problem");
        desk.press("mend");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.text("lr").isEmpty() && !desk.find<QLabel>("problem").isVisible());

        desk.type("lr", "0,001");
        desk.press("mend");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.text("lr"), "0.001");

        desk.type("momentum", "0.5"); // That is folded away.
        QCOMPARE(desk.wait(), 2);
        QVERIFY(desk.find<QLineEdit>("momentum").isVisible());
        desk.window.show_panel("memory");
        QCOMPARE(desk.text("problem_notice"), "“Momentum” applies only with “Optimizer” sgd");
        desk.press("main");
        desk.press("main");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.text("main"), "Start training");
    }

    void the_other_options_are_folded_and_can_be_found() {
        Desk desk;
        desk.window.show_panel("train");
        QVERIFY(desk.find<QLineEdit>("lr").isVisible() && !desk.find<QLineEdit>("warmup").isVisible());
        desk.type("search_options", "warm");
        QVERIFY(desk.find<QLineEdit>("warmup").isVisible() && !desk.find<QLineEdit>("seed").isVisible());
        desk.type("search_options", "");
        desk.press("more_options");
        QVERIFY(desk.find<QLineEdit>("seed").isVisible());
    }

    void two_columns_are_proposed_and_a_bad_row_is_excused_for_one_file() {
        write_file("config.json", R"({"model_type": "gpt2", "n_layer": 1, "n_embd": 12, "vocab_size": 1000})");
        fs::copy(fixture("tokenizers/smollm2.json"), "tokenizer.json");
        write_file("chat_template.jinja", "{% for m in messages %}{{ m.content }}<|end|>{% endfor %}");
        write_file("a.csv", "review,mood\ngood,yes\n\"bad\"ly,no\n");
        write_file("b.csv", "review,mood\nfine,yes\n");
        Desk desk;
        QCOMPARE(desk.open("config.json"), 0);
        desk.window.drop("a.csv");
        QCOMPARE(desk.wait(), 2);
        desk.rest();
        desk.take_pictures("columns");
        for (const auto& [step, status] : {std::pair{"Use these columns", 2}, {"Turn on “Skip bad rows”", 0}}) {
            QCOMPARE(desk.text("main"), step);
            desk.press("main");
            QCOMPARE(desk.wait(), status);
            desk.rest();
        }
        desk.window.drop("b.csv");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.text("user") == "{review}" && !desk.document.options.is_set("skip_bad_rows"));
    }

    void data_for_another_model_blanks_no_page() {
        Desk desk;
        write_file("rows.jsonl", R"({"input_ids": [1, 2, 60000]})");
        desk.type("data", "rows.jsonl");
        QCOMPARE(desk.open(path_of("gpt2")), 2);
        QVERIFY(desk.document.focus.plan() && desk.text("memory_heading").startsWith("It fits"));
        QCOMPARE(desk.text("main"), "Mend the data");
        desk.press("main");
        desk.take_pictures("bad-data");
    }

    void another_model_is_planned_while_a_run_trains_which_is_then_resumed_from_the_list() {
        Desk desk;
        desk.type("location", path_of("gpt2"));
        desk.type("data", path_of("gpt2/rows.jsonl"));
        desk.type("epochs", "1000000");
        desk.click("start");
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 0, 60'000);
        desk.window.show_panel("train");
        desk.take_pictures("working");
        desk.window.show_panel("graph");
        QCOMPARE(desk.open(path_of("llama-sharded")), 0);
        QCOMPARE(desk.document.outlook->report.family, "llama");
        QCOMPARE(desk.window.windowTitle(), "Graph – llama-sharded[*] – Vernier");
        const int points = desk.points();
        QTRY_VERIFY(desk.points() > points);
        desk.click("main");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.document.outlook->report.family, "llama");
        desk.window.show_panel("chat");
        QVERIFY(desk.text("problem_notice").startsWith("This page shows run 1, which is of gpt2."));
        const Index planned = desk.document.progress->planned_steps.value_or(0);

        Desk later;
        later.rest();
        later.take_pictures("runs");
        const auto& runs = later.find<RunList>();
        QCOMPARE(runs.item(0, RunList::Model)->text().trimmed(), "gpt2");
        QCOMPARE(runs.item(0, RunList::State)->text().trimmed(),
                 QString("stopped at %L1 of %L2").arg(desk.points()).arg(planned));
        const QWidget& resume = *runs.cellWidget(0, RunList::Action);
        later.press(resume, resume.rect().center());
        QTRY_VERIFY_WITH_TIMEOUT(later.points() > desk.points(), 60'000);
        QVERIFY(later.document.can->running == Activity::Training);
    }

    void a_refused_start_does_not_pass_another_run_off_as_its_own() {
        Desk earlier;
        earlier.start_training("2");
        QCOMPARE(earlier.wait(), 0);
        Desk desk;
        desk.type("location", path_of("llama-sharded"));
        desk.type("data", path_of("gpt2/rows.jsonl"));
        desk.type("out", earlier.out.path().c_str());
        desk.window.show_panel("train");
        desk.click("start");
        QCOMPARE(desk.wait(), 2);
        QVERIFY(desk.document.run->folder.empty());
        QCOMPARE(desk.text("main"), "Use the default");
    }

    void a_run_goes_with_its_model_while_a_job_that_is_not_its_own_runs() {
        Desk desk;
        desk.start_training("2");
        QCOMPARE(desk.wait(), 0);
        desk.click("calibrate");
        QCOMPARE(desk.open(path_of("llama-sharded")), 0);
        QVERIFY(desk.document.run->folder.empty() && desk.document.can->running == Activity::Measuring);
    }

    void the_engines_messages_are_translated_and_users_text_stays() {
        workbench::apply_language("de");
        const auto restores = qScopeGuard([] { workbench::apply_language("en"); });
        QCOMPARE(in_windows_words(R"(--lr: expected a number, found '%2\1')"),
                 R"(“Lernrate”: Zahl erwartet, '%2\1' gefunden)");
        QCOMPARE(in_windows_words("a/--seq: no such file"), "a/--seq: no such file");
    }

private:
    std::unique_ptr<TemporaryFolder> work_;
};

QTEST_MAIN(PathTest)
#include "path_test.moc"
