#include "engine/core/units.h"
#include "engine/hub/model_files.h"
#include "engine/options/option_table.h"
#include "engine/results/run_folder.h"
#include "engine/train/train.h"
#include "tests/gui/desk.h"
#include "views/data/data_tokens.h"
#include "views/qt_string.h"

#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTableWidget>

using namespace vernier;
using namespace vernier::testing;

namespace {

std::string adapter_of(const fs::path& run) {
    return read_file(adapter_folder(run) / adapter_weights_file, mebibyte);
}

} // namespace

class FineTuningTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// Resuming takes its options from the form, so one without a field would be lost.
    void the_form_has_every_option_of_a_run() {
        using enum OptionGroup;
        Desk desk;
        for (const OptionSpec& spec : option_table()) {
            if (spec.is_in({Device, Seed, Job, Training, Out}) && spec.key != "policy") {
                const QString key = views::qt(spec.key);
                QVERIFY2(desk.find<QWidget>("train page").findChild<QWidget*>(key) != nullptr, qPrintable(key));
            }
        }
    }

    void the_data_page_follows_the_form() {
        Desk desk;
        write_file(desk.out.path() / "rows.csv", "first;second\n[1,2,3];[4,5]\n");
        desk.type("location", path_of("gpt2"));
        desk.type("data", (desk.out.path() / "rows.csv").c_str());
        QCOMPARE(desk.wait(), 2);
        desk.window.show_panel("data");
        QTRY_VERIFY(!desk.window.is_reading());
        QVERIFY(desk.text("data_heading").startsWith("Which column"));

        desk.type("columns", "input_ids=second");
        QCOMPARE(desk.wait(), 0);
        QTRY_COMPARE(desk.find<views::DataTokens>().toPlainText().simplified(), "4 5");
    }

    void an_estimate_starts_no_run() {
        Desk desk;
        desk.type("location", path_of("gpt2"));
        desk.type("data", path_of("gpt2/rows.jsonl"));
        desk.type("out", desk.out.path().c_str());
        desk.type("steps", "1234");
        desk.click("estimate");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.find<QLabel>("status").text().contains("All 1,234 steps would take"));
        QVERIFY(list_folder(desk.out.path()).empty());
    }

    void a_run_that_is_paused_stopped_and_resumed_equals_an_unbroken_one() {
        Desk desk;
        desk.type("lora", "2");
        desk.type("val_fraction", "0.2");
        desk.choose("schedule", "constant");
        desk.type("eval_every", "0"); // It would follow from the number of steps, and decide which step is kept.
        desk.start_training("100000000");
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 3, 60'000);
        desk.click("pause");
        QTRY_VERIFY(desk.find<QLabel>("status").text().startsWith("Paused"));
        const int paused_at = desk.points();
        desk.click("pause");
        QTRY_VERIFY(desk.points() > paused_at);
        desk.click("pause");
        QTRY_VERIFY(desk.find<QLabel>("status").text().startsWith("Paused"));
        const int steps = desk.points();
        desk.click("main");
        QCOMPARE(desk.wait(), 0);
        const auto& checkpoints = desk.find<QTableWidget>("checkpoints");
        QCOMPARE(checkpoints.item(checkpoints.rowCount() - 1, 0)->text(), QString::number(steps));

        Desk later;
        later.type("location", desk.out.path().c_str());
        QCOMPARE(later.wait(), 0);
        QCOMPARE(later.find<QTableWidget>("checkpoints").rowCount(), checkpoints.rowCount());
        later.type("steps", QString::number(steps + 5));
        later.click("resume");
        QCOMPARE(later.wait(), 0);
        QCOMPARE(later.points(), steps + 5);
        QCOMPARE(later.document.progress->validation.value_or(EvalEvent{}).step, steps + 5);

        const TemporaryFolder unbroken;
        RunOptions options = read_run(desk.out.path()).options;
        options.out = unbroken.path();
        TrainMonitor quiet;
        train(options, quiet);
        QVERIFY(adapter_of(desk.out.path()) == adapter_of(unbroken.path()));
    }

    void replies_differ_after_a_run_and_a_checkpoint_exports() {
        const TemporaryFolder model;
        write_file(model.path() / "tokenizer.json",
                   R"({"model": {"vocab": {"a": 0, "b": 1, "c": 2}, "merges": []}, "decoder": {"type": "Fuse"}})");
        write_file(model.path() / "config.json", R"({"model_type": "llama", "vocab_size": 3, "hidden_size": 16,
            "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1, "initializer_range": 0.3})");
        std::string text;
        for (int i = 0; i < 140; ++i) {
            text += "abc";
        }
        write_file(model.path() / "text.txt", text);

        Desk desk;
        desk.type("location", (model.path() / "config.json").c_str());
        desk.type("data", (model.path() / "text.txt").c_str());
        desk.type("out", desk.out.path().c_str());
        desk.type("lora", "4");
        desk.type("lr", "0.02");
        desk.type("steps", "60");
        desk.click("start");
        QCOMPARE(desk.wait(), 0);
        desk.say("ab");
        QVERIFY(desk.last("reply_after").startsWith("cabcabcab"));
        const QString before = desk.last("reply_before");
        QVERIFY(!before.isEmpty() && !before.startsWith("cabcabcab"));

        desk.choose("export_from", "60");
        desk.choose("export_format", "peft");
        desk.type("export_to", (model.path() / "copy/adapter").c_str());
        desk.click("export");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(adapter_of(model.path() / "copy") == adapter_of(desk.out.path()));
        desk.click("export");
        QCOMPARE(desk.wait(), 2);
        QVERIFY(desk.text("export_status").endsWith("replaces nothing; choose another “Save as”"));
    }

    void a_rate_is_searched_and_the_run_is_scored_and_talked_to() {
        const TemporaryFolder model;
        write_file(model.path() / "config.json", R"({"model_type": "llama", "vocab_size": 1000, "hidden_size": 32,
            "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1})");
        fs::copy(fixture("tokenizers/smollm2.json"), model.path() / "tokenizer.json");
        write_file(model.path() / "chat_template.jinja",
                   "{% for m in messages %}{{ m.role }}:{{ m.content }}<|end|>{% endfor %}{% if "
                   "add_generation_prompt %}assistant:{% endif %}");
        std::string tickets = "text,team\n";
        for (int i = 0; i < 60; ++i) {
            tickets += fmt::format("{} {},{}\n", i, i % 2 == 0 ? "bill" : "late", i % 2 == 0 ? "a" : "b");
        }
        write_file(model.path() / "tickets.csv", tickets);
        Desk desk;
        desk.type("location", (model.path() / "config.json").c_str());
        desk.type("user", "{text}");
        desk.type("assistant", "{team}");
        desk.type("data", (model.path() / "tickets.csv").c_str());
        desk.type("out", desk.out.path().c_str());
        desk.type("lr", "0.004");
        desk.window.show_panel("train");
        desk.click("race");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.find<QTableWidget>("rates_table").rowCount(), 13);
        QVERIFY(
            desk.find<QLabel>("rates_text").text().contains("“Learning rate” " + desk.find<QLineEdit>("lr").text()));
        desk.take_pictures("rates");

        desk.click("start");
        QCOMPARE(desk.wait(), 0);
        desk.click("main");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.find<QTableWidget>("scores_table").item(0, 1)->text(), "100.0%");
        QCOMPARE(desk.find<QTableWidget>("scores_table").item(0, 3)->text(), "0.0%");
        QCOMPARE(desk.text("right_change"), "0% → 100%");
        QCOMPARE(desk.find<QTableWidget>("changed_rows").rowCount(), 6);
        desk.take_pictures("scores");

        desk.click("main");
        desk.type("chat_max_new", "1");
        desk.say("7 late");
        QCOMPARE(desk.last("reply_after").trimmed(), "b");
        desk.say("8 bill");
        QCOMPARE(desk.window.findChildren<QLabel*>("reply_before").size(), 2);
        desk.take_pictures("conversation");
    }

    void searched_bits_are_trained_and_exported() {
        const TemporaryFolder model;
        write_file(model.path() / "config.json", R"({"model_type": "llama", "vocab_size": 512, "hidden_size": 256,
            "intermediate_size": 256, "num_attention_heads": 4, "num_hidden_layers": 3, "initializer_range": 0.2})");
        Desk desk;
        desk.type("location", (model.path() / "config.json").c_str());
        desk.type("data", path_of("gpt2/rows.jsonl"));
        desk.type("out", desk.out.path().c_str());
        desk.type("lora", "4");
        desk.type("steps", "10");
        desk.window.show_panel("precision");
        desk.choose("goal", "bits");
        desk.type("file_size", "1.2MiB");
        desk.click("search");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.policy().pins.size(), 3 * 7 + 2);
        desk.take_pictures("bits");

        desk.click("start");
        QCOMPARE(desk.wait(), 0);
        desk.window.show_panel("export");
        desk.choose("export_dtype", "");
        desk.type("export_to", (model.path() / "tuned.gguf").c_str());
        desk.rest();
        const ExportOutlook foreseen = desk.document.export_outlook->value_or(ExportOutlook{});
        desk.click("export");
        QCOMPARE(desk.wait(), 0);
        // The file also has a header. A block's range is fitted, and so need not be what is usual.
        const views::Exported exported = desk.document.exported->value_or(views::Exported{});
        QVERIFY(foreseen.bytes <= exported.bytes && exported.bytes < foreseen.bytes + mebibyte / 32);
        QVERIFY(std::abs(std::log2(exported.drift.value_or(0) / foreseen.drift)) < 0.5);
        desk.take_pictures("gguf-export");
        const GgufFile file = open_gguf(model.path() / "tuned.gguf");
        QVERIFY(file.tensors.at("output.weight").dtype == desk.policy().pins.at("lm_head.weight"));
        QVERIFY(fs::file_size(file.path) <= 12 * mebibyte / 10);
        QCOMPARE(desk.open(file.path.c_str()), 0);
    }
};

QTEST_MAIN(FineTuningTest)
#include "fine_tuning_test.moc"
