#pragma once

#include "app/workbench/main_window.h"
#include "tests/support/support.h"
#include "views/loss_plot.h"
#include "views/policy_document.h"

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

    Desk() { window.show(); }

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
