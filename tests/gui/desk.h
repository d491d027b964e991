#pragma once

#include "app/workbench/main_window.h"
#include "tests/support/support.h"
#include "views/frame/sidebar.h"
#include "views/theme.h"
#include "views/training/loss_plot.h"

#include <QSignalSpy>

namespace vernier::testing {

inline QString path_of(const std::string& name) {
    return fixture("models/" + name).c_str();
}

/// What the program does before it makes a window. The hub's cache is empty unless a test names one.
struct Ready {
    Ready() {
        static const TemporaryFolder no_models;
        if (static bool has_theme = false; !std::exchange(has_theme, true)) {
            views::apply_theme("light");
        }
        if (!qEnvironmentVariableIsSet("HF_HUB_CACHE")) {
            qputenv("HF_HUB_CACHE", no_models.path().c_str());
        }
    }
};

/// A real window, used as a person would.
struct Desk : Ready {
    workbench::MainWindow window;
    QSignalSpy settled{&window, &workbench::MainWindow::settled};
    TemporaryFolder out;
    views::Document& document = window.document();
    int presses = 0;
    std::optional<qsizetype> settled_before_press; ///< A press handles events, so a short job can end within it.

    explicit Desk(const QString& preferences = {}) : window(preferences) { window.show(); }

    template <class Widget>
    Widget& find(const QString& name = {}) {
        auto* widget = window.findChild<Widget*>(name);
        ensure(widget != nullptr, "the window has the widget");
        return *widget;
    }

    void type(const QString& name, const QString& text) {
        auto& field = find<QLineEdit>(name);
        field.setText(text);
        QTest::keyClick(&field, Qt::Key_Return);
    }

    void click(const QString& name) { QTest::mouseClick(&find<QPushButton>(name), Qt::LeftButton); }

    /// With the pointer, and so only on what is in sight.
    void press(const QWidget& widget, QPoint at) {
        const auto can_be_hit = [&] {
            const QWidget* hit = window.childAt(widget.mapTo(&window, at));
            return widget.isEnabled() && (hit == &widget || widget.isAncestorOf(hit));
        };
        QTest::qWait(20); // For layouts that are due.
        ensure(QTest::qWaitFor(can_be_hit), "it can be pressed");
        const QPoint place = widget.mapTo(&window, at);
        ++presses;
        settled_before_press = settled.size();
        QTest::mouseClick(window.windowHandle(), Qt::LeftButton, {}, place, QApplication::doubleClickInterval() + 1);
    }

    void press(const QString& name) { press(find<QWidget>(name), {8, 8}); }

    void press_item(const QListWidget& list, const QListWidgetItem* item) {
        press(*list.viewport(), list.visualItemRect(item).center());
    }

    void press_page(const QString& name) { press_item(find<views::Sidebar>(), find<views::Sidebar>().item_of(name)); }

    QString text(const QString& name) { return find<QWidget>(name).property("text").toString(); }

    /// Returns once every model has replied.
    void say(const QString& message) {
        find<QPlainTextEdit>("message").setPlainText(message);
        QTest::keyClick(&find<QPlainTextEdit>("message"), Qt::Key_Return);
        ensure(QTest::qWaitFor([this] { return !document.chat->is_answering; }, 600'000), "they reply");
    }

    /// The last of the transcript's labels that have this name.
    QString last(const QString& name) { return window.findChildren<QLabel*>(name).back()->text(); }

    static void choose_file(const QString& path) {
        in_dialog([path](QWidget& dialog) {
            dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path);
            dynamic_cast<QDialog&>(dialog).accept();
        });
    }

    void choose(const QString& name, const QString& value) {
        auto& box = find<QComboBox>(name);
        box.setCurrentIndex(box.findData(value));
        Q_EMIT box.activated(box.currentIndex());
    }

    void trigger(const QString& name) { find<QAction>(name).trigger(); }

    static void click_item(QAbstractItemView& view, const QModelIndex& index) {
        view.scrollTo(index);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
    }

    /// For the dialog that the next action will wait in.
    static void in_dialog(const std::function<void(QWidget&)>& action) {
        QTimer::singleShot(10, [action] {
            QWidget* dialog = QApplication::activeModalWidget();
            dialog != nullptr ? action(*dialog) : in_dialog(action);
        });
    }

    static void answer(QMessageBox::StandardButton button) {
        in_dialog([button](QWidget& box) { dynamic_cast<QMessageBox&>(box).button(button)->click(); });
    }

    /// Until every panel is filled.
    void rest() {
        ensure(QTest::qWaitFor([this] { return !window.is_reading(); }, 120'000), "the panels get filled");
    }

    int open(const QString& name) {
        type("location", name);
        return wait();
    }

    /// Dark on a large screen and light on a small one, into the folder that VERNIER_PICTURES names, if it is set.
    void take_pictures(const QString& name) {
        const QString folder = qEnvironmentVariable("VERNIER_PICTURES");
        if (folder.isEmpty()) {
            return;
        }
        const QSize usual = window.size();
        for (const auto& [theme, size] : {std::pair{"dark", QSize(1920, 1010)}, {"light", usual}}) {
            views::apply_theme(theme);
            window.resize(size);
            rest();
            QTest::qWait(300);
            window.grab().save(QStringLiteral("%1/%2-%3.png").arg(folder, name, theme));
        }
    }

    /// The exit status of the job that was just started.
    int wait() {
        constexpr int patience_ms = 120'000;
        const bool has_ended = std::exchange(settled_before_press, {}).value_or(settled.size()) < settled.size();
        return has_ended || settled.wait(patience_ms) ? settled.last()[0].toInt() : -1;
    }

    const Policy& policy() { return document.policy.policy(); }

    int points() { return find<views::LossPlot>().graph(0)->dataCount(); }

    void start_training(const QString& steps) {
        type("location", path_of("gpt2"));
        type("data", path_of("gpt2/rows.jsonl"));
        type("out", out.path().c_str());
        type("steps", steps);
        window.show_panel("train");
        click("start");
    }
};

} // namespace vernier::testing
