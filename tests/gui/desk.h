#pragma once

#include "app/workbench/main_window.h"
#include "tests/support/support.h"
#include "views/policy_document.h"
#include "views/theme.h"
#include "views/training/loss_plot.h"

#include <QSignalSpy>

namespace vernier::testing {

inline QString path_of(const std::string& name) {
    return fixture("models/" + name).c_str();
}

/// A real window, used as a person would.
struct Desk {
    workbench::MainWindow window;
    QSignalSpy settled{&window, &workbench::MainWindow::settled};
    TemporaryFolder out;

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

    /// In both themes, into the folder that VERNIER_PICTURES names, if it is set.
    void take_pictures(const QString& name) {
        const QString folder = qEnvironmentVariable("VERNIER_PICTURES");
        for (const QString& theme : folder.isEmpty() ? QStringList() : QStringList{"dark", "light"}) {
            views::apply_theme(theme);
            rest();
            QTest::qWait(300);
            window.grab().save(QStringLiteral("%1/%2-%3.png").arg(folder, name, theme));
        }
    }

    /// The exit status of the job that was just started.
    int wait() {
        constexpr int patience_ms = 120'000;
        return settled.wait(patience_ms) ? settled.last()[0].toInt() : -1;
    }

    const Policy& policy() { return find<views::PolicyDocument>().policy(); }

    int points() { return find<views::LossPlot>().graph(0)->dataCount(); }

    void start_training(const QString& steps) {
        type("location", path_of("gpt2"));
        type("data", path_of("gpt2/rows.jsonl"));
        type("out", out.path().c_str());
        type("steps", steps);
        window.show_panel("training");
        click("start");
    }
};

} // namespace vernier::testing
