#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"
#include "engine/results/run_folder.h"
#include "engine/tools/plan.h"
#include "engine/train/open_workload.h"
#include "tests/gui/desk.h"
#include "views/graph/module_model.h"
#include "views/memory/arenas_plot.h"
#include "views/memory/budget_bar.h"
#include "views/memory/memory_panel.h"
#include "views/memory/peak_table.h"
#include "views/parity/parity_plot.h"
#include "views/precision/frontier_plot.h"
#include "views/precision/rule_editor.h"
#include "views/precision/rule_model.h"
#include "views/precision/type_map_model.h"
#include "views/training/reward_plot.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QSpinBox>

#include <ranges>

using namespace vernier;
using namespace vernier::testing;

namespace {

std::vector<std::string> layer_rows(const std::string& model) {
    Monitor quiet;
    const PlanReport report = plan_job({.model = fixture("models/" + model), .seq = 19}, Purpose::Train, quiet);
    const views::ModuleRow tree = views::module_tree(*report.plan, Phase::Forward);
    ensure(tree.parameters == report.parameters, "the tree counts each parameter once");
    const std::vector<views::ModuleRow>& modules = tree.children[0].children;
    const auto layers =
        std::ranges::find_if(modules, [](const auto& row) { return row.name == "h" || row.name == "layers"; });
    std::vector<std::string> names;
    std::ranges::transform(layers->children, std::back_inserter(names), &views::ModuleRow::name);
    return names;
}

} // namespace

class WorkbenchTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_prompt_is_continued_as_it_comes_and_can_be_stopped() {
        Desk desk;
        QVERIFY(!desk.find<QPushButton>("send").isEnabled());
        // Every token is markup, which must stay as it is.
        write_file(desk.out.path() / "tokenizer.json",
                   R"({"model": {"vocab": {"<b>": 0, "<i>": 1}, "merges": []}, "decoder": {"type": "Fuse"},
                       "added_tokens": [{"id": 0, "content": "<b>"}]})");
        write_file(desk.out.path() / "config.json", R"({"model_type": "llama", "vocab_size": 2, "hidden_size": 16,
            "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1})");
        desk.type("location", (desk.out.path() / "config.json").c_str());
        desk.window.show_panel("generate");
        desk.type("chat_temperature", "warm");
        desk.say("<b>");
        QCOMPARE(desk.text("chat_status"), "“Temperature”: expected a number, found 'warm'");

        desk.type("chat_temperature", "");
        desk.type("chat_max_new", "1000000");
        desk.click("send"); // The message is still there.
        QTRY_VERIFY(desk.last("reply_before").contains(QRegularExpression("^(<[bi]>){3}")));
        QCOMPARE(desk.find<QLabel>("reply_before").textFormat(), Qt::PlainText);
        desk.click("hush");
        QTRY_VERIFY_WITH_TIMEOUT(!desk.document.chat->is_answering, 60'000);
        QVERIFY(desk.last("note_before").endsWith("stopped"));
    }

    void a_finished_run_generates_from_its_saved_model() {
        Desk desk;
        desk.start_training("2");
        QCOMPARE(desk.wait(), 0);
        desk.window.show_panel("chat");
        desk.find<QComboBox>("prompt_form").setCurrentText("Token ids, like 1,2,3");
        desk.type("chat_max_new", "1");
        desk.say("1,2,3");
        QVERIFY(desk.last("note_after").startsWith("1 token"));
        QVERIFY(desk.last("reply_after").contains(QRegularExpression("^[0-9]+$")));
    }

    void pairs_offer_their_objectives_and_plot_their_rewards() {
        Desk desk;
        const TemporaryFolder files;
        write_file(files.path() / "tokenizer.json",
                   R"({"model": {"vocab": {"a": 0, "b": 1, "c": 2, "</s>": 3}, "merges": []},
            "added_tokens": [{"id": 3, "content": "</s>", "special": true}]})");
        write_file(files.path() / "config.json", R"({"model_type": "llama", "vocab_size": 4, "hidden_size": 16,
            "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1, "eos_token_id": 3})");
        write_file(files.path() / "pairs.jsonl", R"({"prompt": "c", "chosen": "aa", "rejected": "bb"}
            {"prompt": "cc", "chosen": "a", "rejected": "bab"})");
        desk.type("data", (files.path() / "pairs.jsonl").c_str());
        desk.type("out", desk.out.path().c_str());
        desk.type("steps", "6");
        QCOMPARE(desk.open((files.path() / "config.json").c_str()), 0);
        desk.rest();
        const auto& offered = desk.find<QComboBox>("objective");
        QTRY_VERIFY(offered.findData("orpo") >= 0);
        desk.choose("objective", "orpo");
        desk.window.show_panel("train");
        desk.click("start");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(read_run_options(desk.out.path() / run_options_file).objective, "orpo");
        QVERIFY(desk.find<views::RewardPlot>().isVisible());
        QCOMPARE(desk.find<views::RewardPlot>().graph(0)->dataCount(), 6);
    }

    void only_like_layers_fold() {
        QCOMPARE(layer_rows("gpt2"), (std::vector<std::string>{"0–1"}));
        QCOMPARE(layer_rows("qwen2-window"), (std::vector<std::string>{"0", "1"}));
        QCOMPARE(layer_rows("gemma4-shared-kv").size(), 5);
    }

    void the_graph_follows_the_options() {
        Desk desk;
        auto& model = desk.find<views::ModuleModel>();
        const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::QtTest);
        desk.window.show_panel("graph");
        desk.find<QComboBox>("graph_form").setCurrentIndex(1);
        desk.type("location", path_of("gpt2"));
        desk.type("batch", "5"); // This abandons the first plan, which must not turn up later.
        desk.type("batch", "7");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.settled.size(), 1);
        QCOMPARE(model.index(0, views::ModuleModel::Name).data(), "transformer");
        QCOMPARE(model.index(0, views::ModuleModel::Extents).data(), "[7, 23, 21]");
        QCOMPARE(model.index(0, views::ModuleModel::Type).data(), "fp32");
    }

    void pointing_at_a_rectangle_names_its_tensor_and_a_click_moves_the_cursor() {
        Desk desk;
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        desk.window.show_panel("memory");
        auto& plot = desk.find<views::ArenasPlot>();
        plot.replot();
        const Plan& plan = *desk.find<views::Focus>().plan();
        const auto& weights = dynamic_cast<views::ArenaPlot&>(*plot.plottable(0));
        const QPointF centre = weights.rectangle(plan.slot(plan.graph.sources(Role::Parameter)[0])).center();
        QVERIFY(plot.describe_at(centre).startsWith("transformer.wte.weight  fp32[53, 21]"));

        QTest::mouseClick(&plot, Qt::LeftButton, {}, centre.toPoint());
        const int step = desk.find<QSlider>("cursor").value();
        QVERIFY(std::abs(step - std::ssize(plan.steps) / 2) <= 2);
        const auto is_live = [&](const Slot& slot) {
            return slot.arena == Arena::Activations && slot.first_step <= step && step <= slot.last_step;
        };
        QCOMPARE(std::ranges::distance(desk.find<views::PeakTable>().groups() | std::views::join),
                 std::ranges::count_if(plan.slots, is_live));
        desk.click("to_peak");
        QCOMPARE(desk.find<QSlider>("cursor").value(), plan.arenas[Arena::Activations].peak_step);
    }

    void the_memory_panels_controls_edit_the_form_and_the_plan() {
        Desk desk;
        const QLabel& summary = desk.find<QLabel>("memory summary");
        desk.type("location", path_of("gpt2"));
        QCOMPARE(desk.wait(), 0);
        desk.type("sizing batch", "2000");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.find<QLineEdit>("batch").text(), "2000");
        QVERIFY(desk.find<views::PeakTable>().rowCount() > 10);
        desk.type("sizing budget", "100m");
        QCOMPARE(desk.wait(), 0);
        QVERIFY2(summary.text().contains("To fit, it "), qPrintable(summary.text()));
        QVERIFY(desk.text("memory_heading").endsWith("of 100.0 MiB") &&
                desk.text("strip_memory").startsWith("Just fits"));
        desk.type("sizing budget", "1MiB");
        QCOMPARE(desk.wait(), 0);
        desk.rest();
        QVERIFY(summary.text().contains("With every saving") &&
                desk.text("memory_heading").startsWith("It does not fit"));
        const auto& bar = desk.find<views::BudgetBar>();
        QVERIFY(bar.position_of(1 << 20) < bar.width() / 10.0);
        desk.choose("sizing target", "l4");
        QTRY_VERIFY(summary.text().contains("NVIDIA L4"));
        auto* plot = desk.find<views::MemoryPanel>().findChild<QCustomPlot*>();
        QCOMPARE(plot->plottableCount(), 4);
        desk.choose("sizing mode", "eval");
        QTRY_COMPARE(plot->plottableCount(), 2);
    }

    void a_finished_run_reopens_with_its_curve_and_options() {
        Desk desk;
        desk.start_training("6");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.points(), 6);

        Desk other;
        other.type("location", desk.out.path().c_str());
        QCOMPARE(other.wait(), 0);
        QCOMPARE(other.points(), 6);
        QCOMPARE(other.find<QLineEdit>("steps").text(), "6");
        QVERIFY(other.find<QLabel>("memory summary").text().contains("The process that ran it took "));
    }

    void the_curve_grows_while_the_job_runs_and_stop_saves() {
        Desk desk;
        desk.start_training("100000000");
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 3, 60'000);
        QCOMPARE(desk.text("main"), "Stop and save");
        desk.click("main");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(desk.find<QLabel>("status").text().startsWith("Stopped after"));
        QVERIFY(path_exists(model_folder(desk.out.path()) / weights_file));
        QCOMPARE(desk.text("main"), "Resume");
    }

    void closing_the_window_asks_and_saves_the_run_first() {
        Desk desk;
        desk.start_training("100000000");
        QTRY_VERIFY_WITH_TIMEOUT(desk.points() > 0, 60'000);
        Desk::answer(QMessageBox::Cancel);
        QVERIFY(!desk.window.close() && desk.document.can->stop);
        Desk::answer(QMessageBox::Close);
        QVERIFY(!desk.window.close());
        QCOMPARE(desk.wait(), 0);
        QTRY_VERIFY(!desk.window.isVisible());
        QVERIFY(path_exists(model_folder(desk.out.path()) / weights_file));
    }

    void a_failure_is_plain_text_in_the_window() {
        Desk desk;
        const auto& notice = desk.find<QLabel>("notice");
        desk.type("location", "/no/<b>such</b>/model");
        QCOMPARE(desk.wait(), 2);
        QVERIFY(notice.isVisible() && notice.textFormat() == Qt::PlainText);
        QVERIFY(notice.text().startsWith("/no/<b>such</b>/model: no such folder"));
    }

    void a_failed_open_leaves_what_was_open() {
        Desk desk;
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        const auto plan = desk.find<views::Focus>().plan();
        QCOMPARE(desk.open("/no/such/model"), 2);
        QVERIFY(desk.find<views::Focus>().plan() == plan);
        QCOMPARE(desk.text("strip_model"), "gpt2");
        QVERIFY(desk.find<QPushButton>("start").isEnabled());
    }

    void a_runs_peak_memory_is_not_an_earlier_jobs() {
        constexpr Index earlier = 1024 * mebibyte;
        QCOMPARE(std::string(earlier, 'x').find('y'), std::string::npos);
        QVERIFY(peak_resident_memory() > earlier);
        Desk desk;
        desk.start_training("2");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(read_run(desk.out.path()).measured_bytes.value_or(earlier) < earlier);
    }

    void editing_the_policy_changes_the_map_and_can_be_undone() {
        Desk desk;
        auto& rules = desk.find<views::RuleModel>();
        auto& map = desk.find<views::TypeMapModel>();
        const QAbstractItemModelTester rules_tester(&rules, QAbstractItemModelTester::FailureReportingMode::QtTest);
        const QAbstractItemModelTester map_tester(&map, QAbstractItemModelTester::FailureReportingMode::QtTest);
        desk.window.show_panel("precision");
        desk.type("location", path_of("gpt2"));
        QCOMPARE(desk.wait(), 0);
        const QString in_fp32 = desk.find<QLabel>("precision_summary").text();
        const QModelIndex norm = map.index(2, 1);
        QCOMPARE(map.decision_at(norm)->site.name, "transformer.h.0.ln_1.weight");

        QVERIFY(rules.setData(rules.index(0, views::RuleModel::FirstAspect), "bf16", Qt::EditRole));
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(norm.data(), "bf16");
        QVERIFY(desk.find<QLabel>("precision_summary").text() != in_fp32);
        QCOMPARE(desk.text("precision_heading").count("→"), 2);
        desk.click("add_rule");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(norm.data(), "fp32");
        QVERIFY(!rules.setData(rules.index(1, views::RuleModel::Layers), "5-2", Qt::EditRole));
        QVERIFY(desk.find<QLabel>("notice").text().startsWith("Layers are a number"));

        desk.find<QTableView>("type_map").selectRow(2);
        desk.click("set_fp16");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.policy().pins.size(), 2U);
        QVERIFY(desk.find<QLabel>("why").text().endsWith("fp16. It is pinned."));
        const Policy edited = desk.policy();
        const QString file = (desk.out.path() / "policy.json").c_str();
        desk.find<views::RuleEditor>().save(file);

        for (int edit = 0; edit < 3; ++edit) {
            desk.trigger("undo");
        }
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.find<QComboBox>("presets").currentText(), "fp32");
        QCOMPARE(desk.find<QLabel>("precision_summary").text(), in_fp32);
        desk.find<views::RuleEditor>().load(file);
        QVERIFY(desk.policy() == edited);
    }

    void the_search_applies_its_winner_and_shows_its_frontier() {
        Desk desk;
        desk.type("location", path_of("gpt2"));
        desk.type("data", path_of("gpt2/rows.jsonl"));
        desk.window.show_panel("precision");
        desk.type("max_error", "0.05");
        desk.click("search");
        QCOMPARE(desk.wait(), 0);
        QVERIFY(!desk.policy().masters);
        QVERIFY(desk.find<views::FrontierPlot>().graph(1)->dataCount() > 2);
        QVERIFY(desk.find<QLabel>("search_status").text().contains("unseen"));
    }

    void auto_among_the_presets_takes_the_fastest() {
        Desk desk;
        desk.type("location", path_of("gpt2"));
        desk.find<views::PolicyDocument>().replace(load_policy("bf16-lean"), "the test");
        QCOMPARE(desk.wait(), 0);
        const auto boxes = desk.window.findChildren<QComboBox*>();
        QComboBox* presets = *std::ranges::find(boxes, QString("Precision policy"), &QComboBox::accessibleName);
        presets->setCurrentText("auto");
        Q_EMIT presets->textActivated("auto");
        QVERIFY(desk.policy() == load_policy(with_settled_policy({.policy = "auto"}).policy));
        QVERIFY(presets->currentText() != "auto");
    }

    void parity_is_drawn_for_each_layer() {
        Desk desk;
        desk.type("location", path_of("gemma4-shared-kv"));
        desk.window.show_panel("parity");
        desk.click("check_parity");
        QVERIFY(desk.find<QLabel>("notice").text().contains("Choose a file on the Data page"));

        desk.type("data", path_of("gemma4-shared-kv/rows.jsonl"));
        desk.find<views::PolicyDocument>().replace(load_policy("bf16-lean"), "the test");
        desk.click("check_parity");
        QCOMPARE(desk.wait(), 0);
        const auto& plot = desk.find<views::ParityPlot>();
        QCOMPARE(plot.graph(1)->dataCount(), 8); // Five blocks, the embeddings, the norm and the head.
        QVERIFY(desk.find<QLabel>("parity_status").text().startsWith("Every layer agrees"));

        desk.type("tolerance", "1e-6");
        desk.click("check_parity");
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(plot.graph(2)->dataCount(), 8);
        QVERIFY(desk.find<QLabel>("parity_status").text().startsWith("model.embed_tokens is the first"));
    }

    void the_demo_takes_one_click() {
        Desk desk;
        desk.find<QAction>("demo").trigger();
        QCOMPARE(desk.wait(), 0);
        QCOMPARE(desk.points(), 1000);
        QVERIFY(desk.find<QLabel>("status").text().contains("held-out questions"));
        QVERIFY(desk.find<views::Focus>().plan() != nullptr);
    }
};

QTEST_MAIN(WorkbenchTest)
#include "workbench_test.moc"
