// Holds the workbench to its goals for speed. It needs a display, and exits with status 1 if it misses one.

#include "engine/core/random.h"
#include "tests/gui/desk.h"
#include "views/graph/drawing_view.h"
#include "views/memory/arenas_plot.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

constexpr std::string_view llama_1b = R"({"model_type": "llama", "vocab_size": 128256, "hidden_size": 2048,
    "intermediate_size": 8192, "num_hidden_layers": 16, "num_attention_heads": 32, "num_key_value_heads": 8})";
constexpr std::string_view llama_70b = R"({"model_type": "llama", "vocab_size": 128256, "hidden_size": 8192,
    "intermediate_size": 28672, "num_hidden_layers": 80, "num_attention_heads": 64, "num_key_value_heads": 8})";
constexpr double frame_ms = 1000.0 / 30;

class Benchmark {
public:
    [[nodiscard]] bool has_met_all() const { return has_met_all_; }

    /// The time that the system takes to load the program is that of --version.
    void open() {
        const Stopwatch stopwatch;
        QProcess::execute(QApplication::applicationDirPath() + "/../../bin/vernier-workbench", {"--version"});
        Desk desk;
        ensure(QTest::qWaitForWindowExposed(&desk.window), "the window is shown");
        desk.window.repaint();
        judge("the window opens", stopwatch.seconds(), 1000);
    }

    void edit_a_policy() {
        Desk desk;
        desk.type("budget", "64"); // So that it fits on any machine.
        open_config(desk, llama_1b);
        for (const char* panel : {"precision", "memory", "graph"}) {
            desk.window.show_panel(panel);
            desk.rest();
            judge(fmt::format("a policy edit on a 1B model shows in {}", panel),
                  median_of(9,
                            [&](int turn) {
                                QTest::keyClick(&desk.find<QComboBox>("presets"),
                                                turn % 2 == 0 ? Qt::Key_Down : Qt::Key_Up);
                                desk.wait();
                                desk.rest();
                                desk.window.repaint();
                            }),
                  300);
        }
    }

    void pan_a_large_model() {
        Desk desk;
        open_config(desk, llama_70b);
        desk.window.show_panel("graph");
        desk.rest();
        auto& view = desk.find<views::DrawingView>();
        desk.trigger("stack_layers");
        const Stopwatch laying_out;
        desk.trigger("unfold_all");
        desk.rest();
        judge(fmt::format("all {} boxes of a 70B model are laid out", view.drawing().looks.size()),
              laying_out.seconds(), 1000);
        judge("a frame of its graph", pan(view), frame_ms);
        view.show_all();
        judge("a frame of its graph, all in sight", pan(view), frame_ms);
        desk.window.show_panel("memory");
        judge("a frame of its arenas", pan(desk.find<views::ArenasPlot>()), frame_ms);
    }

    void pan_a_long_curve() {
        Desk desk;
        desk.start_training("1");
        desk.wait();
        std::string log;
        const RandomKey noise(0);
        for (Index step = 1; step <= 1'000'000; ++step) {
            log += to_line(StepEvent{step, 2 + 9 / std::log(step + 9) + noise.uniform(step), 1, 1e-4, 99, 0.1}) + '\n';
        }
        write_file(desk.out.path() / events_file, log);
        judge("the longest stall while a million steps load",
              longest_stall([&] { desk.open(desk.out.path().c_str()); }), 100);
        desk.rest();
        ensure(desk.points() == 1'000'000, "all of them are drawn");
        judge("a frame of their curve", pan(desk.find<views::LossPlot>()), frame_ms);
    }

    void train() {
        Desk desk;
        judge("the longest stall during the demo", longest_stall([&] {
                  desk.trigger("demo");
                  desk.wait();
              }),
              100);
        open_config(desk, R"({"model_type": "gpt2"})");
        std::string ids = "1";
        for (int i = 1; i < 256; ++i) {
            ids += fmt::format(",{}", i);
        }
        const std::string row = fmt::format("{{\"input_ids\": [{}]}}\n", ids);
        write_file(desk.out.path() / "rows.jsonl", row + row + row + row);
        desk.type("data", (desk.out.path() / "rows.jsonl").c_str());
        desk.type("out", (desk.out.path() / "run").c_str());
        desk.type("steps", "1000");
        desk.window.show_panel("train");
        judge("the longest stall while GPT-2 loads and trains", longest_stall([&] {
                  desk.click("start");
                  ensure(QTest::qWaitFor([&] { return desk.points() >= 4; }, 600'000), "it trains");
              }),
              100);
        QTest::qWait(500);
        judge("cancelling it within a step",
              median_of(1,
                        [&](int /*turn*/) {
                            desk.click("cancel_job");
                            Desk::answer(QMessageBox::Discard);
                            desk.click("cancel_job");
                            desk.wait();
                        }),
              1000);
    }

private:
    void judge(const std::string& what, double seconds, double most_ms) {
        fmt::print("{:<52} {:7.1f} ms (measured; goal: under {:.0f})\n", what, 1000 * seconds, most_ms);
        has_met_all_ = has_met_all_ && 1000 * seconds < most_ms;
    }

    static void open_config(Desk& desk, std::string_view config) {
        write_file(desk.out.path() / "config.json", config);
        ensure(desk.open((desk.out.path() / "config.json").c_str()) == 0, "the model opens");
        desk.rest();
    }

    static double median_of(int turns, const std::function<void(int turn)>& action) {
        std::vector<double> seconds(turns);
        for (int turn = 0; turn < turns; ++turn) {
            const Stopwatch stopwatch;
            action(turn);
            seconds[turn] = stopwatch.seconds();
        }
        std::ranges::sort(seconds);
        return seconds[turns / 2];
    }

    /// Drags to and fro with the mouse, and has each move painted.
    static double pan(QWidget& widget) {
        QTest::qWait(300);
        const QPointF start(widget.width() / 2.0, widget.height() / 4.0);
        const auto send = [&](QEvent::Type type, QPointF at) {
            QMouseEvent event(type, at, widget.mapToGlobal(at),
                              type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton, Qt::LeftButton, {});
            QApplication::sendEvent(&widget, &event);
            if (auto* plot = qobject_cast<QCustomPlot*>(&widget)) {
                plot->replot(); // It would put that off, and join several moves into one frame.
            }
            widget.repaint();
        };
        const QImage before = widget.grab().toImage();
        send(QEvent::MouseButtonPress, start);
        const double seconds =
            median_of(61, [&](int turn) { send(QEvent::MouseMove, start + std::sin(turn / 5.0) * QPointF(40, 20)); });
        send(QEvent::MouseButtonRelease, start + QPointF(9, 9));
        ensure(widget.grab().toImage() != before, "dragging pans");
        return seconds;
    }

    /// The longest time between two turns of the event loop.
    static double longest_stall(const std::function<void()>& action) {
        double longest = 0;
        Stopwatch since_tick;
        QTimer timer;
        QObject::connect(&timer, &QTimer::timeout,
                         [&] { longest = std::max(longest, std::exchange(since_tick, {}).seconds()); });
        timer.start(5);
        action();
        return longest;
    }

    bool has_met_all_ = true;
};

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    Benchmark benchmark;
    benchmark.open();
    benchmark.edit_a_policy();
    benchmark.pan_a_large_model();
    benchmark.pan_a_long_curve();
    benchmark.train();
    return benchmark.has_met_all() ? 0 : 1;
}
