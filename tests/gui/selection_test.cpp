// The one selection, the graph's drawing, and what every plot can do.

#include "engine/formats/policy_file.h"
#include "engine/tools/plan.h"
#include "engine/train/open_workload.h"
#include "tests/gui/desk.h"
#include "views/document/focus.h"
#include "views/graph/drawing_view.h"
#include "views/memory/arenas_plot.h"
#include "views/precision/rule_model.h"
#include "views/precision/type_map_model.h"
#include "views/qt_string.h"

#include <QXmlStreamReader>

using namespace vernier;
using namespace vernier::testing;
using namespace vernier::views;
using Box = Diagram::Box;

namespace {

PlanPtr plan_of(const std::string& model) {
    Monitor quiet;
    return plan_job({.model = fixture("models/" + model), .seq = 19}, Purpose::Train, quiet).plan;
}

struct GraphDesk : Desk {
    DrawingView& view = find<DrawingView>();
    Focus& focus = find<Focus>();

    GraphDesk() { window.show_panel("graph"); }

    [[nodiscard]] const std::vector<Box>& boxes() const { return view.drawing().diagram.boxes; }

    [[nodiscard]] bool draws(const std::string& module, Box::Kind kind = Box::Kind::Op) {
        rest();
        return std::ranges::any_of(boxes(), [&](const Box& box) { return box.module == module && box.kind == kind; });
    }

    /// On its title.
    QPoint pixel_of(const std::string& module) {
        const QRectF area =
            view.drawing().layout.boxes.at(std::ranges::find(boxes(), module, &Box::module) - boxes().begin());
        view.bring_into_sight(area);
        return view.pixel_of(area.topLeft() + QPointF(12, 10)).toPoint();
    }
};

} // namespace

class SelectionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", cache_.path().c_str()); }

    void every_op_is_in_one_box_however_the_graph_is_folded() {
        for (const char* model : {"gpt2", "qwen2-window", "gemma4-shared-kv"}) {
            const PlanPtr plan = plan_of(model);
            for (const Phase phase : {Phase::Forward, Phase::Backward, Phase::Optimizer}) {
                const auto ops = std::ranges::count_if(plan->graph.nodes(), [&](const Node& node) {
                    return node.origin.phase == phase && !node.op->is_view();
                });
                for (const Folding& folding :
                     {Folding{}, Folding{true, false}, Folding{true, true}, Folding{false, true}}) {
                    const Diagram diagram(*plan, phase, folding);
                    std::multiset<Index> steps;
                    for (const Box& box : diagram.boxes) {
                        steps.insert(box.steps.begin(), box.steps.end());
                    }
                    QCOMPARE(std::ssize(steps), ops);
                    QVERIFY(std::ranges::adjacent_find(steps) == steps.end());
                }
            }
        }
    }

    void like_layers_stack_and_others_do_not() {
        const auto most_repeats = [](const char* model, bool stacks) {
            return std::ranges::max(Diagram(*plan_of(model), Phase::Forward, {stacks}).frames, {},
                                    &Diagram::Frame::repeats)
                .repeats;
        };
        QCOMPARE(most_repeats("gpt2", true), 2);
        QCOMPARE(most_repeats("gpt2", false), 1);
        QCOMPARE(most_repeats("qwen2-window", true), 1);
    }

    void the_drawing_runs_downward_with_no_overlaps_and_exports() {
        GraphDesk desk;
        QCOMPARE(desk.open(path_of("llama-sharded")), 0);
        desk.rest();
        const DiagramLayout& layout = desk.view.drawing().layout;
        QCOMPARE(layout.edges.size(), desk.view.drawing().diagram.edges.size());
        for (const DiagramLayout::Edge& edge : layout.edges) {
            QVERIFY(layout.boxes[edge.ends.first].bottom() < layout.boxes[edge.ends.second].top());
        }
        for (std::size_t i = 0; i < layout.boxes.size(); ++i) {
            QCOMPARE(
                std::ranges::count_if(layout.boxes, [&](const QRectF& box) { return box.intersects(layout.boxes[i]); }),
                1);
            QVERIFY(desk.boxes()[i].frame == Diagram::none ||
                    layout.frames[desk.boxes()[i].frame].contains(layout.boxes[i]));
        }
        QXmlStreamReader svg(desk.view.drawing().svg());
        svg.readNextStartElement();
        QVERIFY(svg.readElementText(QXmlStreamReader::IncludeChildElements).contains("o_proj: fused_matmul") &&
                !svg.hasError());
    }

    void modules_fold_and_a_pick_unfolds_them() {
        GraphDesk desk;
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        QVERIFY(desk.draws("transformer.h.0.mlp.c_fc"));
        QTest::mouseClick(&desk.view, Qt::LeftButton, {}, desk.pixel_of("transformer.h.0.mlp.c_fc"));
        QCOMPARE(desk.focus.pick().module, "transformer.h.0.mlp.c_fc");
        QTest::keyClick(&desk.view, Qt::Key_Down);
        QCOMPARE(desk.focus.pick().module, "transformer.h.0.mlp.c_proj");
        QTest::keyClick(&desk.view, Qt::Key_Return);
        QVERIFY(desk.draws("transformer.h.0.mlp", Box::Kind::FoldedModule) && !desk.draws("transformer.h.0.mlp.c_fc"));
        QTest::mouseDClick(&desk.view, Qt::LeftButton, {}, desk.pixel_of("transformer.h.0.mlp"));
        QVERIFY(desk.draws("transformer.h.0.mlp.c_fc"));

        desk.trigger("fold_all");
        QVERIFY(!desk.draws("transformer.h.0.ln_2"));
        desk.type("finder", "h.1.ln_2.weight");
        QVERIFY(desk.draws("transformer.h.0.ln_2"));
        QCOMPARE(desk.boxes().at(*desk.view.drawing().marked_boxes.begin()).module, "transformer.h.0.ln_2");
    }

    void before_fusion_there_are_tensors_that_the_plan_does_not_store() {
        GraphDesk desk;
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        desk.rest();
        const std::size_t fused = desk.boxes().size();
        desk.find<QCheckBox>("graph_fused").click();
        desk.rest();
        QVERIFY(desk.boxes().size() > fused);
        QTest::mouseClick(&desk.view, Qt::LeftButton, {}, desk.pixel_of("transformer.h.0.mlp.c_fc"));
        QVERIFY(desk.find<QTextBrowser>("inspector").toPlainText().contains("does not store this tensor"));
    }

    void layers_that_are_laid_out_once_do_not_overlap() {
        GraphDesk desk;
        write_file(desk.out.path() / "config.json", R"({"model_type": "llama", "vocab_size": 64, "hidden_size": 32,
            "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 50})");
        QCOMPARE(desk.open((desk.out.path() / "config.json").c_str()), 0);
        desk.trigger("stack_layers");
        desk.trigger("unfold_all");
        for (const int phase : {0, 1, 2}) {
            desk.find<QComboBox>("graph_phase").setCurrentIndex(phase);
            desk.rest();
            const DiagramLayout& layout = desk.view.drawing().layout;
            QVERIFY(layout.boxes.size() > 300);
            QCOMPARE(layout.edges.size(), desk.view.drawing().diagram.edges.size());
            for (const DiagramLayout::Edge& edge : layout.edges) {
                QVERIFY(phase == 2 || layout.boxes[edge.ends.first].bottom() < layout.boxes[edge.ends.second].top());
            }
            for (std::size_t i = 0; i < layout.boxes.size(); ++i) {
                const auto overlaps = [&](const QRectF& box) { return box.intersects(layout.boxes[i]); };
                QCOMPARE(std::ranges::count_if(layout.boxes, overlaps), 1);
                QVERIFY(desk.boxes()[i].frame == Diagram::none ||
                        layout.frames[desk.boxes()[i].frame].contains(layout.boxes[i]));
            }
            desk.take_pictures(QString("unstacked-%1").arg(phase));
        }
    }

    void only_the_weights_that_are_trained_are_marked() {
        GraphDesk desk;
        desk.document.policy.adopt(load_policy("bf16-mixed"));
        desk.type("lora", "2");
        QCOMPARE(desk.open(path_of("llama-sharded")), 0);
        desk.rest();
        QStringList parameters;
        for (const BoxLook& look : desk.view.drawing().looks) {
            parameters << look.parameters;
        }
        QVERIFY(parameters.filter("lora_").size() == 14 && parameters.filter("●") == parameters.filter("lora_"));
        QVERIFY(QRect(desk.view.rect())
                    .contains(desk.view.pixel_of(desk.view.drawing().layout.whole.bottomRight()).toPoint()));
        desk.take_pictures("lora-graph");
    }

    void the_inspector_takes_room_only_for_a_pick() {
        GraphDesk desk;
        QCOMPARE(desk.open(path_of("gpt2")), 0);
        auto& inspector = desk.find<QDockWidget>("inspector dock");
        QVERIFY(!inspector.isVisible());
        QVERIFY(desk.window.pick("ln_f") && inspector.isVisible());
        inspector.close();
        QVERIFY(desk.focus.pick() == Pick{});
    }

    void without_graphviz_the_panel_says_what_to_do() {
        const auto restores = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
        qputenv("PATH", "/nowhere");
        DiagramLayouter layouter;
        const QSignalSpy failed(&layouter, &DiagramLayouter::failed);
        layouter.start({}, {});
        QTRY_COMPARE(failed.size(), 1);
        QVERIFY(failed[0][0].toString().contains("Install the package graphviz") && !layouter.is_busy());
    }

    void a_pick_in_any_view_lights_up_in_all() {
        GraphDesk desk;
        desk.find<PolicyDocument>().adopt(
            parse_policy(R"({"version": 1, "rules": [{"op": "norm", "activations": "fp16"},
            {"module": "c_proj", "activations": "bf16"}]})"));
        desk.start_training("2");
        QCOMPARE(desk.wait(), 0);
        desk.click("profile");
        QCOMPARE(desk.wait(), 0);
        const PlanPtr plan = desk.focus.plan();
        const std::string name = "transformer.h.1.mlp.c_proj:add_bias";
        const Slot& slot = plan->slot(static_cast<ValueId>(std::ranges::find(plan->graph.values(), name, &Value::name) -
                                                           plan->graph.values().begin()));

        desk.window.show_panel("numerics");
        auto& tensors = desk.find<QTableView>("tensors");
        Desk::click_item(
            tensors,
            tensors.model()->match(tensors.model()->index(0, 0), Qt::DisplayRole, qt(name), 1, Qt::MatchExactly).at(0));
        desk.window.show_panel("graph");
        desk.rest();
        QCOMPARE(desk.view.drawing().marked_boxes.size(), 1U);
        QCOMPARE(desk.boxes().at(*desk.view.drawing().marked_boxes.begin()).module, "transformer.h.0.mlp.c_proj");
        const auto& activations = dynamic_cast<ArenaPlot&>(*desk.find<ArenasPlot>().plottable(3));
        QCOMPARE(activations.marked(), std::vector{&slot});
        const auto& rules = desk.find<RuleModel>();
        QVERIFY(rules.index(2, RuleModel::FirstAspect + 1).data(Qt::BackgroundRole).isValid());
        QVERIFY(!rules.index(1, RuleModel::FirstAspect + 1).data(Qt::BackgroundRole).isValid());
        const QModelIndexList cells = desk.find<QTableView>("type_map").selectionModel()->selectedIndexes();
        QCOMPARE(desk.find<TypeMapModel>().decision_at(cells.value(0))->site.name, name);
        QCOMPARE(desk.find<QCPGraph>("marked").dataCount(), 1);
        const QString inspection = desk.find<QTextBrowser>("inspector").toPlainText();
        for (const char* words : {"Type: bf16", "rules[1] (module c_proj)", "In the arena Activations", "Its roof is",
                                  "That takes", "largest finite magnitude"}) {
            QVERIFY2(inspection.contains(words), qPrintable(inspection));
        }

        QTest::mouseClick(&desk.view, Qt::LeftButton, {}, desk.pixel_of("transformer.ln_f"));
        QCOMPARE(desk.find<QLabel>("selected_tensor").text(), "transformer.ln_f:norm");
        QVERIFY(desk.window.pick("transformer.h.0.mlp"));
        QVERIFY(activations.marked().size() > 2 && desk.find<QCPGraph>("marked").dataCount() > 2);
        QCOMPARE(desk.view.drawing().marked_frames.size(), 1U);
    }

    void a_plot_reads_out_smooths_zooms_and_exports() {
        Desk desk;
        desk.window.show_panel("train");
        auto& plot = desk.find<LossPlot>();
        plot.add(std::vector<RunEvent>{StepEvent{1, 4}, StepEvent{2, 2}, StepEvent{3, NAN}, StepEvent{4, 1}});
        plot.show_all();
        QCOMPARE(plot.describe_at(plot.graph(0)->dataPixelPosition(1)), "training loss\nstep: 2\nloss: 2");
        plot.findChild<QAction*>("smoothing 0.6")->trigger();
        QCOMPARE(plot.graph(2)->dataMainValue(3), (1 + 0.6 * 2 + 0.36 * 4) / (1 + 0.6 + 0.36));
        plot.findChild<QAction*>("logarithmic")->trigger();
        QVERIFY(plot.yAxis->scaleType() == QCPAxis::stLogarithmic && plot.yAxis->range().contains(1));
        const QCPRange whole = plot.xAxis->range();
        QTest::keyClick(&plot, Qt::Key_Plus);
        QVERIFY(plot.xAxis->range().size() < whole.size());
        plot.findChild<QAction*>("show_all")->trigger();
        QCOMPARE(plot.xAxis->range(), whole);

        plot.findChild<QAction*>("copy_data")->trigger();
        QVERIFY(QGuiApplication::clipboard()->text().contains("training loss,3,\r\n"));
        for (const auto& [extension, mark] :
             {std::pair{"csv", "smoothed,1,4"}, {"svg", "<svg"}, {"pdf", "%PDF"}, {"png", "PNG"}}) {
            const fs::path path = desk.out.path() / fmt::format("plot.{}", extension);
            plot.save(path);
            QVERIFY(read_file(path, Index{1} << 24).find(mark) != std::string::npos);
        }
        VERIFY_ERROR("must end in", plot.save(desk.out.path() / "plot.doc"));
    }

private:
    TemporaryFolder cache_;
};

QTEST_MAIN(SelectionTest)
#include "selection_test.moc"
