// Journeys through a real window, each checked against the command line.

#include "app/workbench/detached.h"
#include "engine/core/units.h"
#include "engine/formats/policy_file.h"
#include "engine/hub/model_files.h"
#include "tests/gui/desk.h"
#include "views/compare/compare_plot.h"
#include "views/data/data_tokens.h"
#include "views/memory/peak_table.h"
#include "views/numerics/numerics_model.h"
#include "views/qt_string.h"
#include "views/roofline/profile_model.h"

#include <QAbstractItemModelTester>

#include <ranges>

using namespace vernier;
using namespace vernier::testing;
using namespace vernier::views;

namespace {

QJsonObject json_of(const QByteArray& text) {
    return QJsonDocument::fromJson(text).object();
}

QJsonObject vernier_says(const QStringList& arguments) {
    QProcess process;
    process.start("vernier", arguments + QStringList{"--json"});
    process.waitForFinished(-1);
    return json_of(process.readAllStandardOutput());
}

/// Runs what "Copy as command" gives, as a shell would.
QJsonObject copied_command_says(Desk& desk) {
    desk.trigger("copy_command");
    QProcess process;
    process.start("sh", {"-c", QGuiApplication::clipboard()->text() + " --json"});
    process.waitForFinished(-1);
    return json_of(process.readAllStandardOutput());
}

QString bytes_text(const QJsonValue& bytes) {
    return qt(format_bytes(bytes.toInteger()));
}

QString in(const Desk& desk, const char* name) {
    return (desk.out.path() / name).c_str();
}

/// A Llama with random weights and a tokenizer, and some conversations.
void write_chat_model(const fs::path& folder) {
    make_folders(folder / "model");
    QJsonObject vocabulary{{"<|endoftext|>", 0}, {"\n", 1}};
    for (char letter = ' '; letter <= 'z'; ++letter) {
        vocabulary.insert(QChar(letter), vocabulary.size());
    }
    write_file(folder / "model/tokenizer.json",
               fmt::format(R"({{"model": {{"vocab": {}, "merges": []}}, "decoder": {{"type": "Fuse"}},
                   "added_tokens": [{{"id": 0, "content": "<|endoftext|>", "special": true}}]}})",
                           QJsonDocument(vocabulary).toJson().toStdString()));
    write_file(folder / "model/config.json", R"({"model_type": "llama", "vocab_size": 96, "hidden_size": 32,
        "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2, "eos_token_id": 0})");
    std::string chats;
    for (int i = 0; i < 60; ++i) {
        chats += fmt::format(R"({{"messages": [{{"role": "user", "content": "What follows {}?"}}, )"
                             R"({{"role": "assistant", "content": "It is {}."}}]}})"
                             "\n",
                             i, i + 1);
    }
    write_file(folder / "chats.jsonl", chats);
}

/// The same, with a tokenizer that GGUF can hold and enough rows to hold some out.
void write_small_chat_model(const fs::path& folder) {
    write_chat_model(folder);
    fs::rename(folder / "model", folder / "tiny");
    fs::copy(fixture("tokenizers/smollm2.json"), folder / "tiny/tokenizer.json", fs::copy_options::overwrite_existing);
    write_file(folder / "tiny/config.json", R"({"model_type": "llama", "vocab_size": 1000, "hidden_size": 64,
        "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2, "eos_token_id": 0})");
    vernier_says({"export", (folder / "tiny/config.json").c_str(), "--to", (folder / "drawn").c_str()});
    fs::remove_all(folder / "tiny");
    fs::rename(folder / "drawn", folder / "tiny");
}

} // namespace

#define VERIFY_SHOWS(label, words)                                                                                     \
    QVERIFY2(desk.find<QLabel>(label).text().contains(words), qPrintable(desk.find<QLabel>(label).text()))

class Journeys : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() {
        qputenv("XDG_CACHE_HOME", (home_.path() / "cache").c_str());
        qputenv("PATH", VERNIER_PROGRAMS ":" + qgetenv("PATH"));
        QDir::setCurrent(home_.path().c_str());
    }

    void from_an_empty_window_to_a_gguf_file_in_seven_clicks() {
        const TemporaryFolder work;
        const auto returns = qScopeGuard([before = QDir::currentPath()] { QDir::setCurrent(before); });
        QDir::setCurrent(work.path().c_str());
        write_small_chat_model(work.path());
        Desk desk;
        desk.rest();
        desk.take_pictures("path-1-empty");
        auto& models = desk.find<QListWidget>("models");
        desk.press_item(models, models.item(0));
        QCOMPARE(desk.wait(), 0);
        desk.take_pictures("path-2-no-data");
        Desk::choose_file((work.path() / "chats.jsonl").c_str());
        desk.press("main");
        QCOMPARE(desk.wait(), 0);
        desk.take_pictures("path-3-data");
        desk.press("main");
        desk.take_pictures("path-4-ready");
        const QString rate = desk.find<QLineEdit>("lr").placeholderText();
        desk.press("main");
        QCOMPARE(desk.wait(), 0);
        desk.take_pictures("path-5-trained");
        QCOMPARE(desk.find<QCPGraph>("best").dataCount(), 1);

        desk.press_page("chat");
        QCOMPARE(desk.window.focusWidget(), &desk.find<QPlainTextEdit>("message"));
        desk.say("What follows 7?");
        desk.take_pictures("path-6-chat");
        desk.press("main");
        desk.take_pictures("path-7-export");
        desk.press("main");
        QCOMPARE(desk.wait(), 0);
        desk.take_pictures("path-8-exported");
        QCOMPARE(desk.presses, 7); // One of them opened the dialog for the file.

        const RunOptions run = read_run("runs/1").options;
        QCOMPARE(run.lora, 8);
        QCOMPARE(rate, QStringLiteral("%1 (chosen)").arg(run.lr.value_or(0)));
        QCOMPARE(desk.text("export_usage"),
                 "ollama create tiny-chats -f exports/tiny-chats.Modelfile && ollama run tiny-chats");
        const auto reply_of = [](const QString& model) {
            return vernier_says({"generate", model, "--prompt", "What follows 7?", "--max-new", "12"})["text"]
                .toString();
        };
        QVERIFY(!desk.last("reply_after").isEmpty());
        QVERIFY(desk.last("reply_after").startsWith(reply_of("runs/1")));
        QVERIFY(vernier_says({"inspect", "exports/tiny-chats.gguf"})["parameters"] ==
                vernier_says({"inspect", "tiny"})["parameters"]);
    }

    void fit_a_model_to_a_budget() {
        Desk desk;
        desk.take_pictures("fit-1-start");
        write_file(desk.out.path() / "config.json", R"({"model_type": "gpt2"})");
        QCOMPARE(desk.open(in(desk, "config.json")), 0);
        desk.window.show_panel("graph");
        desk.take_pictures("fit-2-graph");
        desk.window.show_panel("memory");
        desk.type("sizing budget", "1");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.text("memory_heading").contains(QRegularExpression("^It does not fit: .* of 1.00 GiB$")));
        desk.take_pictures("fit-3-too-large");
        desk.rest();
        desk.press("apply --lora 8");
        QCOMPARE(desk.wait(), 0);
        VERIFY_SHOWS("memory_heading", "It fits");
        desk.trigger("undo");
        QCOMPARE(desk.wait(), 0);

        desk.window.show_panel("precision");
        QTest::keyClicks(&desk.find<QComboBox>("presets"), "bf16-lean");
        QCOMPARE(desk.wait(), 0);
        desk.take_pictures("fit-4-policy");
        desk.window.show_panel("memory");
        desk.type("sizing budget", "1150MiB");
        QCOMPARE(desk.wait(), 0);
        auto& live = desk.find<PeakTable>();
        Desk::click_item(live, live.model()->index(1, 0));
        desk.take_pictures("fit-5-fits");

        QVERIFY(desk.window.project().save_to(in(desk, "fit.vernier")));
        const QJsonObject plan = vernier_says({"plan", "--config", in(desk, "fit.vernier")});
        QVERIFY(plan["fits"].toBool() && !plan["savings"]["recomputed"].toArray().isEmpty());
        VERIFY_SHOWS("memory_heading", "It fits: ≈ " + bytes_text(plan["process_bytes"]));
        VERIFY_SHOWS("memory summary", bytes_text(plan["total_bytes"]));
        std::map<QString, Index> shown;
        for (const Slot* slot : live.groups() | std::views::join) {
            shown[qt(live.plan()->name_of(*slot))] = slot->bytes;
        }
        for (const auto& slot : plan["peak"]["largest"].toArray()) {
            QCOMPARE(shown[slot.toObject()["name"].toString()], slot.toObject()["bytes"].toInteger());
        }
        QVERIFY(live.rowCount() < std::ssize(shown));
    }

    void fine_tune_on_chats_and_export() {
        Desk desk;
        write_chat_model(desk.out.path());
        desk.window.drop(in(desk, "model/config.json"));
        desk.window.drop(in(desk, "chats.jsonl"));
        QCOMPARE(desk.wait(), 0);
        desk.rest();
        const QString first_row = desk.find<DataTokens>().toPlainText();
        QVERIFY2(first_row.contains("What follows 0?"), qPrintable(first_row));
        desk.take_pictures("chat-1-data");

        desk.window.show_panel("train");
        desk.type("steps", "80");
        desk.type("lr", "0.01");
        desk.type("val_fraction", "0.2");
        desk.type("eval_every", "20");
        desk.type("system", "It's a \"quiz\" for $1");
        const QJsonObject run = copied_command_says(desk);
        desk.click("start");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.points(), 80);
        VERIFY_SHOWS("latest_loss", QString::number(run["loss"].toDouble(), 'f', 4));
        VERIFY_SHOWS("held_out", QString::number(run["val_loss"].toDouble(), 'f', 4));
        desk.take_pictures("chat-2-trained");

        desk.window.show_panel("export");
        desk.press("export_for_hf");
        desk.type("export_to", in(desk, "exported"));
        desk.click("export");
        QCOMPARE(desk.wait(), 0);
        desk.take_pictures("chat-3-exported");
        QVERIFY(read_file(desk.out.path() / "exported" / weights_file, mebibyte) ==
                read_file(fs::path(run["model"].toString().toStdString()) / weights_file, mebibyte));
    }

    void explain_a_nan_and_apply_the_fix() {
        Desk desk;
        save_policy(desk.out.path() / "policy.json",
                    parse_policy(R"({"version": 1, "pins": {"transformer.ln_f:norm.grad": "fp16"},
            "loss_scaling": {"initial": 4e9, "floor": 1e9}})"));
        desk.window.drop(in(desk, "policy.json"));
        desk.start_training("9");
        QCOMPARE(desk.wait(), 3);
        const QAbstractItemModelTester tester(&desk.find<NumericsModel>(),
                                              QAbstractItemModelTester::FailureReportingMode::QtTest);
        desk.take_pictures("nan-1-diagnosis");
        const QJsonObject said = vernier_says({"numerics", desk.out.path().c_str()});
        const QString tensor = said["diagnosis"]["tensor"].toString();
        QVERIFY(desk.find<QLabel>("diagnosis").isVisible());
        VERIFY_SHOWS("numerics_heading", QStringLiteral("at step %1").arg(said["diagnosis"]["step"].toInteger()));
        VERIFY_SHOWS("diagnosis", "is " + tensor + ", in the backward pass");
        QCOMPARE(desk.find<QLabel>("selected_tensor").text(), tensor);
        QCOMPARE(desk.find<NumericsModel>().rowCount(), said["tensors"].toArray().size());
        QVERIFY(desk.find<QTextBrowser>("inspector").toPlainText().contains("It is pinned."));
        desk.window.show_panel("graph");
        desk.find<QComboBox>("graph_colouring").setCurrentIndex(4);
        desk.take_pictures("nan-2-graph");

        desk.window.show_panel("numerics");
        desk.click("apply_fix");
        QVERIFY(desk.policy() == load_policy(fixed_policy_file(desk.out.path())));
        desk.type("out", in(desk, "by-command"));
        const QJsonObject again = copied_command_says(desk);
        desk.type("out", in(desk, "again"));
        desk.window.show_panel("train");
        desk.click("start");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.points(), 9);
        VERIFY_SHOWS("latest_loss", QString::number(again["loss"].toDouble(), 'f', 4));
        desk.take_pictures("nan-3-fixed");
    }

    void calibrate_tune_and_export_a_report() {
        Desk desk;
        desk.type("seq", "16");
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        desk.window.show_panel("roofline");
        desk.take_pictures("slow-1-empty");
        desk.find<QCheckBox>("quick_calibration").setChecked(true);
        desk.click("calibrate");
        QCOMPARE(desk.wait(), 0);
        desk.click("profile");
        QCOMPARE(desk.wait(), 0);
        const auto& rows = desk.find<ProfileModel>();
        Desk::click_item(desk.find<QTableView>("profile_table"), rows.index(0, 0));
        desk.take_pictures("slow-2-profile");
        const QJsonObject profile = vernier_says({"profile", path_of("gpt2"), "--seq", "16", "--repeats", "1"});
        VERIFY_SHOWS("roofline_machine", qt(format_flop_rate(profile["peak_flops"].toDouble())));
        double flops = 0;
        for (int row = 0; const auto& op : profile["ops"].toArray()) {
            flops += op.toObject()["flops"].toDouble() - rows.row(row++).cost.flops;
        }
        QCOMPARE(flops, 0.0);

        desk.find<QSpinBox>("tuning_time").setValue(3);
        desk.click("tune_kernels");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.wait(), 0); // For the plan, which now has the tuning.
        desk.take_pictures("slow-3-tuned");
        const QJsonObject plan = vernier_says({"plan", path_of("gpt2"), "--seq", "16"});
        QCOMPARE(desk.find<Focus>().plan()->tuned_steps(), plan["tuned_steps"].toInteger());

        desk.rest();
        desk.click("profile");
        QCOMPARE(desk.wait(), 0);
        Desk::choose_file(in(desk, "window.html"));
        desk.click("export_calibration");
        QCOMPARE(desk.wait(), 0);
        vernier_says({"report", list_folder(home_.path() / "cache/vernier/calibrations").at(0).c_str(), "--to",
                      in(desk, "command.html")});
        // The page has the command's, after the profile and the tuning.
        const QString page = qt(read_file(desk.out.path() / "window.html", 64 * mebibyte));
        const QString command = qt(read_file(desk.out.path() / "command.html", 64 * mebibyte));
        QVERIFY(page.endsWith(command.sliced(command.indexOf("<h2"))));
        for (const QString& words :
             {desk.text("bottleneck"), qt(rows.row(0).name()), desk.text("tuning_text").left(5)}) {
            QVERIFY2(QTextDocumentFragment::fromHtml(page).toPlainText().contains(words), qPrintable(words));
        }
    }

    void attach_to_a_headless_run_and_compare_it_with_another() {
        const TemporaryFolder runs;
        const QString first = (runs.path() / "first").c_str();
        const QString second = (runs.path() / "second").c_str();
        {
            Desk earlier;
            earlier.type("data", path_of("gpt2/rows.jsonl"));
            earlier.type("out", first);
            earlier.type("steps", "100000000");
            earlier.choose("schedule", "constant");
            QCOMPARE(earlier.open(path_of("gpt2")), 0);
            earlier.click("detach");
            QCOMPARE(earlier.wait(), 0);
        }
        const auto ends_it = qScopeGuard([&] { workbench::Detached::stop(first.toStdString()); });
        Desk desk;
        QCOMPARE(desk.open(first), 0);
        QTRY_VERIFY(desk.find<QLabel>("status").text().startsWith("Attached"));
        const int points = desk.points();
        QTRY_VERIFY(desk.points() > points);
        QVERIFY(!desk.find<QPushButton>("resume").isVisible());
        desk.take_pictures("attach-1-live");
        desk.click("main");
        QVERIFY(!desk.find<QPushButton>("main").isEnabled());
        QTRY_VERIFY_WITH_TIMEOUT(desk.find<QPushButton>("resume").isVisible(), 60'000);

        vernier_says({"train", "--config", first + "/run.json", "--out", second, "--steps", "300", "--lr", "0.001",
                      "--policy", "bf16-mixed"});
        Q_EMIT desk.document.requests.compare({second.toStdString()});
        desk.window.show_panel("compare");
        desk.rest();
        desk.take_pictures("attach-2-compare");
        const QJsonObject said = vernier_says({"compare", first, second});
        QCOMPARE(desk.points(), said["runs"][0]["steps"].toInteger());
        QCOMPARE(desk.find<ComparePlot>().graphCount(), 2);
        const QTableWidget& table = desk.find<QTableWidget>("comparison");
        const QJsonObject differences = said["differences"].toObject();
        constexpr int results = 7;
        QCOMPARE(table.rowCount(), results + differences.size());
        for (int run = 0; run < 2; ++run) {
            QCOMPARE(table.item(2, run)->text(), QString::number(said["runs"][run]["loss"].toDouble(), 'f', 4));
            QVERIFY(table.item(4, run)->text().startsWith(
                qt(format_count(std::llround(said["runs"][run]["tokens_per_second"].toDouble())))));
            QCOMPARE(table.item(5, run)->text(), bytes_text(said["runs"][run]["measured_bytes"]));
            for (int row = results; row < table.rowCount(); ++row) {
                QCOMPARE(table.item(row, run)->text(),
                         differences[table.verticalHeaderItem(row)->text()][run].toString());
            }
        }
    }

private:
    TemporaryFolder home_;
};

QTEST_MAIN(Journeys)
#include "journeys.moc"
