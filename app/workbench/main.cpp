#include "app/workbench/language.h"
#include "app/workbench/main_window.h"
#include "engine/core/interruption.h"
#include "engine/core/platform.h"
#include "views/frame/guide.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QSaveFile>
#include <QSysInfo>
#include <QTimer>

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

/// Qt aborts without a display. Off screen, it can still print help and take screenshots. A Mac names none.
bool fall_back_to_offscreen() {
    const bool headless = QSysInfo::kernelType() != "darwin" && !environment("DISPLAY") &&
                          !environment("WAYLAND_DISPLAY") && !environment("QT_QPA_PLATFORM");
    if (headless) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    return headless;
}

int save_screenshot(MainWindow& window, const QString& path) {
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || !window.grab().save(&file, "PNG") || !file.commit()) {
        return refuse(bad_usage, QStringLiteral("%1: cannot write: %2").arg(path, file.errorString()));
    }
    return 0;
}

/// Calls `action` once the first job has ended, if there is one, and every panel has been filled and drawn.
void when_loaded(MainWindow& window, bool waits_for_job, const std::function<void(int, const QString&)>& action) {
    const auto poll = [&window, action](int status, const QString& message) {
        constexpr int plots_redrawn_ms = 300;
        auto* timer = new QTimer(&window);
        QObject::connect(timer, &QTimer::timeout, &window, [=, &window] {
            if (!window.is_reading()) {
                timer->stop();
                action(status, message);
            }
        });
        timer->start(plots_redrawn_ms);
    };
    if (waits_for_job) {
        QObject::connect(&window, &MainWindow::settled, &window, poll, Qt::SingleShotConnection);
    } else {
        poll(0, {});
    }
}

/// The pick comes first, and may give the panels more to do.
void finish_loading(MainWindow& window, const QString& pick, const QString& screenshot, bool waits_for_job) {
    when_loaded(window, waits_for_job, [=, &window](int status, const QString& message) {
        const bool is_found = pick.isEmpty() || window.pick(pick);
        if (status == 0 && !is_found) {
            status = refuse(bad_usage, QStringLiteral("--pick: the plan has nothing named '%1'").arg(pick));
        } else if (status != 0 && !screenshot.isEmpty()) {
            refuse(status, message);
        }
        if (!screenshot.isEmpty()) {
            when_loaded(window, false, [=, &window](int /*status*/, const QString& /*message*/) {
                QApplication::exit(status == 0 ? save_screenshot(window, screenshot) : status);
            });
        }
    });
}

/// Closing the window saves a run, so Ctrl-C in the terminal does that too.
void close_on_interruption(MainWindow& window) {
    catch_interruptions();
    auto* poll = new QTimer(&window);
    QObject::connect(poll, &QTimer::timeout, &window, [poll, &window] {
        if (was_interrupted()) {
            poll->stop();
            window.quit();
        }
    });
    poll->start(200);
}

QStringList page_names() {
    QStringList names;
    std::ranges::transform(views::Guide::pages(), std::back_inserter(names), &views::Guide::Page::name);
    return names;
}

/// What goes to a terminal is in English, as all is that `vernier` prints.
void declare_options(QCommandLineParser& parser) {
    parser.setApplicationDescription("Shows a model's plan, and trains it.");
    parser.addPositionalArgument("WHAT", "A model, a run, a calibration or a project to open.", "[WHAT]");
    parser.addOptions({{"demo", "Start the demo."},
                       {"panel", "Show this panel: " + page_names().join(", ") + ".", "NAME"},
                       {"pick", "Pick this tensor or module, once the plan is there.", "NAME"},
                       {"theme", "For this time only: " + views::theme_names().join(", ") + ".", "NAME"},
                       {"language", "For this time only: " + language_names().join(", ") + ".", "NAME"},
                       {"screenshot", "Save the window once it is loaded, and exit.", "FILE.png"}});
    parser.addHelpOption();
    parser.addVersionOption();
}

/// Empty if there is nothing wrong with them.
QString fault_in(const QCommandLineParser& parser) {
    const QStringList names = parser.positionalArguments();
    if (names.size() + (parser.isSet("demo") ? 1 : 0) > 1 || names.contains("")) {
        return "give one model, run, calibration or project, or --demo";
    }
    if (parser.isSet("pick") && names.isEmpty() && !parser.isSet("demo")) {
        return "--pick needs something to open";
    }
    for (const auto& [option, known] :
         {std::pair{"panel", page_names()}, {"theme", views::theme_names()}, {"language", language_names()}}) {
        const bool is_page = option == QLatin1String("panel") && views::Guide::page_named(parser.value(option));
        if (parser.isSet(option) && !known.contains(parser.value(option)) && !is_page) {
            return QStringLiteral("there is no %1 '%2'; the %1s are %3")
                .arg(option, parser.value(option), known.join(", "));
        }
    }
    const bool is_png = parser.value("screenshot").endsWith(".png", Qt::CaseInsensitive);
    return parser.isSet("screenshot") && !is_png ? "the screenshot's name must end in .png" : "";
}

int run(bool headless) {
    QCommandLineParser parser;
    declare_options(parser);
    if (!parser.parse(QApplication::arguments())) {
        return refuse(bad_usage, parser.errorText());
    }
    parser.process(QApplication::arguments()); // for --help and --version
    if (const QString fault = fault_in(parser); !fault.isEmpty()) {
        return refuse(bad_usage, fault);
    }
    if (headless && !parser.isSet("screenshot")) {
        return refuse(cannot_be_met, "there is no display; `vernier` works without one");
    }

    // A screenshot shows the same for everyone, and leaves no trace.
    const QString preferences = parser.isSet("screenshot") ? QString() : Preferences::usual_file();
    const auto chosen = [&](const char* key) {
        return parser.isSet(key) ? parser.value(key) : Preferences(preferences).get(key, "system").toString();
    };
    apply_language(chosen("language"));
    views::apply_theme(chosen("theme"));
    MainWindow window(preferences);
    const QStringList names = parser.positionalArguments();
    finish_loading(window, parser.value("pick"), parser.value("screenshot"), parser.isSet("demo") || !names.isEmpty());
    if (!parser.isSet("screenshot")) {
        close_on_interruption(window);
    }
    if (parser.isSet("demo")) {
        window.start_demo();
    } else if (!names.isEmpty()) {
        window.open(names[0]);
    }
    // Opening turns to the next page of the path, unless another than the first is shown by then.
    window.show_panel(parser.value("panel").isEmpty() && parser.isSet("pick") ? "graph" : parser.value("panel"));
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
    QApplication::setDesktopFileName("vernier-workbench");
    QApplication::setApplicationVersion(VERNIER_VERSION);
    return vernier::workbench::run(headless);
}
