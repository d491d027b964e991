#pragma once

#include "app/workbench/preferences.h"
#include "app/workbench/project_file.h"
#include "app/workbench/session.h"

#include <QMainWindow>

namespace vernier::views {
class Finder;
class Line;
class Notice;
} // namespace vernier::views

namespace vernier::workbench {

class PageStack;

/// The frame around the pages: the strip, the sidebar, the menus, the docks, and what is remembered of them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// What follows the opening of a run, or of a model.
    enum class Then : std::uint8_t { Nothing, Resume, ChooseLora };

    /// With no file for its preferences, it remembers nothing.
    explicit MainWindow(const QString& preferences_file = {});
    ~MainWindow() override;

    /// A model's folder, config.json or hub name, a run's folder, a project, or a calibration's file, which leaves the
    /// model open.
    void open(const QString& name, Then then = Then::Nothing);
    /// As open(), except that a data file or a policy goes into the options.
    void drop(const QString& path);
    /// With no name, the first demo.
    void start_demo(const QString& name = {});
    void show_panel(const QString& name);
    /// Picks a tensor or a module of the plan. Returns whether it has one of that name.
    bool pick(const QString& name);
    /// As closing it does, but with no question about unsaved changes.
    void quit();

    /// Whether some panel is still to be filled.
    [[nodiscard]] bool is_reading() const;
    [[nodiscard]] views::Document& document() { return document_; }
    [[nodiscard]] ProjectFile& project() { return *project_; }

Q_SIGNALS:
    /// A job has ended, and the panels show its result. The status is the one that `vernier` would exit with.
    void settled(int exit_status, const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void connect_session();
    void connect_document();
    /// From the Model page, it goes on to the next one that has something to do.
    void show_opened(const QString& name);
    /// A model or a run that is known to open.
    void open_checked(const QString& name, Then then);
    [[nodiscard]] bool refuses_while_busy();
    void open_project(const QString& path);
    void new_project();
    void copy_command();
    void ask_for_sweep();
    void show_state();
    void show_problem();
    void show_summary();
    void show_inspector();
    void remember(const QString& name);
    /// While it waits for a run to save, nothing else can be started.
    void set_closing(bool is_closing);
    [[nodiscard]] bool confirm_ending_jobs();
    void end_job(int exit_status, const QString& message);

    // main_window_menus.cpp
    void build_file_menu();
    void build_edit_menu();
    void build_view_menu();
    void build_jobs_menu();
    void build_help_menu();
    /// An action that is enabled only while `is_possible`.
    template <class Slot>
    QAction* add_action(QMenu& menu, const char* name, const QString& text, const QKeySequence& keys, Slot slot,
                        std::function<bool()> is_possible = {});
    void add_choices(QMenu& menu, const QString& key, const QStringList& names, const QStringList& texts,
                     const std::function<void(const QString&)>& apply);

    // main_window_layout.cpp
    void build_frame();
    void build_docks();
    void build_status_bar();
    void save_layout();
    void restore_layout();
    void reset_layout();

    Preferences preferences_;
    views::Document document_{this};
    QMainWindow* docks_; ///< Holds the pages and their docks, within the strip and the sidebar.
    PageStack* pages_;
    views::Finder* finder_;
    views::Notice* notice_;
    views::Notice* problem_; ///< On the pages that do not show it themselves.
    views::Line* summary_;
    QDockWidget* inspector_dock_ = nullptr;
    QDockWidget* jobs_dock_ = nullptr;
    std::vector<std::pair<QAction*, std::function<bool()>>> conditions_;
    QByteArray first_layout_;
    QString opened_;
    QString remembered_; ///< What was last put among the recent work.
    bool is_closing_ = false;
    std::unique_ptr<Session> session_;
    std::unique_ptr<ProjectFile> project_;
};

} // namespace vernier::workbench
