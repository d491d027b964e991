#include "app/workbench/main_window.h"
#include "engine/core/interruption.h"
#include "engine/core/platform.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QSaveFile>
#include <QTimer>
#include <QTranslator>

#include <clocale>
#include <cstdio>

namespace vernier::workbench {
namespace {

constexpr int bad_usage = 2;
constexpr int cannot_be_met = 3;

int refuse(int status, const QString& message) {
    std::fprintf(stderr, "vernier-workbench: %s\n", qUtf8Printable(message));
    return status;
}

/// Qt aborts without a display. Off screen, it can still print help and take screenshots.
bool fall_back_to_offscreen() {
    const bool headless = !environment("DISPLAY") && !environment("WAYLAND_DISPLAY") && !environment("QT_QPA_PLATFORM");
    if (headless) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    return headless;
}

int save_screenshot(MainWindow& window, const QString& path) {
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || !window.grab().save(&file, "PNG") || !file.commit()) {
        return refuse(bad_usage, QApplication::translate("main", "%1: cannot write: %2").arg(path, file.errorString()));
    }
    return 0;
}

void exit_with_screenshot(MainWindow& window, const QString& path, bool wait_for_job) {
    const auto shoot = [&window, path](int status, const QString& message) {
        constexpr int plots_redrawn_ms = 300;
        auto* poll = new QTimer(&window);
        QObject::connect(poll, &QTimer::timeout, &window, [=, &window] {
            if (!window.is_reading()) {
                poll->stop();
                QApplication::exit(status == 0 ? save_screenshot(window, path) : refuse(status, message));
            }
        });
        poll->start(plots_redrawn_ms);
    };
    if (wait_for_job) {
        QObject::connect(&window, &MainWindow::settled, &window, shoot);
    } else {
        shoot(0, {});
    }
}

/// Closing the window saves a run, so Ctrl-C in the terminal does that too.
void close_on_interruption(MainWindow& window) {
    catch_interruptions();
    auto* poll = new QTimer(&window);
    QObject::connect(poll, &QTimer::timeout, &window, [poll, &window] {
        if (was_interrupted()) {
            poll->stop();
            window.close();
        }
    });
    poll->start(200);
}

void declare_options(QCommandLineParser& parser, const QString& panels) {
    parser.setApplicationDescription(QApplication::translate("main", "Shows a model's plan, and trains it."));
    parser.addPositionalArgument("MODEL|RUN|CALIBRATION", QApplication::translate("main", "What to open."),
                                 "[MODEL|RUN|CALIBRATION]");
    parser.addOptions(
        {{"demo", QApplication::translate("main", "Start the demo.")},
         {"panel", QApplication::translate("main", "Show this panel: %1.").arg(panels), "NAME"},
         {"screenshot", QApplication::translate("main", "Save the window once it is loaded, and exit."), "FILE.png"}});
    parser.addHelpOption();
    parser.addVersionOption();
}

int run(bool headless) {
    MainWindow window;
    const QString panels = window.panel_names().join(", ");
    QCommandLineParser parser;
    declare_options(parser, panels);
    if (!parser.parse(QApplication::arguments())) {
        return refuse(bad_usage, parser.errorText());
    }
    parser.process(QApplication::arguments()); // for --help and --version
    const QStringList names = parser.positionalArguments();
    const qsizetype jobs = names.size() + (parser.isSet("demo") ? 1 : 0);
    if (jobs > 1 || names.contains("")) {
        return refuse(bad_usage,
                      QApplication::translate("main", "give one model, one run, one calibration, or --demo"));
    }
    if (parser.isSet("panel") && !window.panel_names().contains(parser.value("panel"))) {
        return refuse(bad_usage, QApplication::translate("main", "there is no panel '%1'; the panels are %2")
                                     .arg(parser.value("panel"), panels));
    }
    if (parser.isSet("screenshot")) {
        if (!parser.value("screenshot").endsWith(".png", Qt::CaseInsensitive)) {
            return refuse(bad_usage, QApplication::translate("main", "the screenshot's name must end in .png"));
        }
        exit_with_screenshot(window, parser.value("screenshot"), jobs > 0);
    } else if (headless) {
        return refuse(cannot_be_met,
                      QApplication::translate("main", "there is no display; `vernier` works without one"));
    } else {
        close_on_interruption(window);
    }

    if (parser.isSet("demo")) {
        window.start_demo();
    } else if (!names.isEmpty()) {
        window.open(names[0]);
    }
    if (parser.isSet("panel")) {
        window.show_panel(parser.value("panel"));
    }
    window.show();
    return QApplication::exec();
}

} // namespace
} // namespace vernier::workbench

int main(int argc, char** argv) {
    const bool headless = vernier::workbench::fall_back_to_offscreen();
    const QApplication application(argc, argv);
    std::setlocale(LC_NUMERIC, "C"); // Qt has just adopted the user's, and files must not depend on it.
    QApplication::setApplicationName("vernier-workbench");
    QApplication::setApplicationVersion(VERNIER_VERSION);
    QApplication::setWindowIcon(QIcon(":/icons/vernier.svg"));
    QTranslator plurals;
    if (plurals.load(":/translations/vernier_en.qm")) {
        QApplication::installTranslator(&plurals);
    }
    return vernier::workbench::run(headless);
}
