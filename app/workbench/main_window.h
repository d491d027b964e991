#pragma once

#include "app/workbench/job_runner.h"
#include "app/workbench/previewer.h"
#include "app/workbench/profiler.h"
#include "app/workbench/prompter.h"
#include "app/workbench/replier.h"

#include <QMainWindow>
#include <QTemporaryDir>

class QLabel;
class QLineEdit;
class QProgressBar;

namespace vernier::views {
class GraphPanel;
class MemoryPanel;
class NumericsPanel;
class ParityPanel;
class PolicyDocument;
class PrecisionPanel;
class TrainingPanel;
} // namespace vernier::views

namespace vernier::workbench {

/// Wires the panels to the engine's jobs. No job runs on this thread.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();

    /// A model's folder, config.json or hub name, a run's folder, or a calibration's file, which leaves the model open.
    void open(const QString& name);
    void start_demo();
    void show_panel(const QString& name);
    [[nodiscard]] QStringList panel_names() const;
    /// Whether the data panel or the roofline panel is still to be filled.
    [[nodiscard]] bool is_reading() const { return previewer_.is_busy() || profiler_.is_busy(); }

Q_SIGNALS:
    /// A job has ended, and the panels show its result. The status is the one that `vernier` would exit with.
    void settled(int exit_status, const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    /// What the job that has the machine does.
    enum class Activity : std::uint8_t { None, Training, Searching, Comparing, Measuring, Other };

    void build_panels();
    void build_toolbar();
    void connect_memory_panel();
    void connect_training_panel();
    void connect_roofline_panel();
    void connect_runner(JobRunner& runner);

    /// Before opening `name`, which is empty for the demo.
    void clear_panels(const QString& name);
    void replan();
    void plan_other_mode(const JobOptions& options);
    void start_training();
    void resume_training();
    void start_search();
    void start_parity();
    void run(JobRunner::Work work, Activity activity);
    void request_stop();
    /// Empties the panels that show a run.
    void clear_run();
    /// The form's options for the open model, and if asked the search's. If they are malformed, it says so and returns
    /// nothing.
    [[nodiscard]] std::optional<JobOptions> read_form(bool with_search = false);

    void show_plan(const PlanReport& report);
    void show_notice(const QString& message, bool is_error);
    /// In the panel that the job belongs to.
    void show_status(const QString& text);
    void job_ended(int exit_status, const QString& message);
    void update_controls();

    QLineEdit* location_;
    QToolBar* toolbar_;
    QLabel* notice_;
    QLabel* summary_;
    QProgressBar* progress_;
    QTabWidget* tabs_;
    views::PolicyDocument* policy_;
    views::GraphPanel* graph_;
    views::MemoryPanel* memory_;
    views::PrecisionPanel* precision_;
    views::DataPanel* data_;
    views::TrainingPanel* training_;
    views::NumericsPanel* numerics_;
    views::ParityPanel* parity_;
    views::PromptPanel* prompt_;
    views::RooflinePanel* roofline_;

    QString opened_;
    std::string model_;
    std::string run_;            ///< The folder of the run that the panels show, if there is one.
    bool adopt_options_ = false; ///< The next plan's options go into the form, because a run or the demo chose them.
    bool form_is_adopted_ = false;
    Activity activity_ = Activity::None;
    bool diagnosed_ = false; ///< The run that is ending has explained itself in the Numerics panel.
    bool stopping_ = false;
    bool is_newly_tuned_ = false;
    bool closing_ = false;
    QTemporaryDir demo_runs_;
    int demos_started_ = 0;
    // Declared last, so that their threads end first.
    Previewer previewer_;
    Prompter prompter_;
    Replier replier_;
    JobRunner planner_;
    JobRunner sizer_; ///< Plans for the memory panel, when that shows another mode than training.
    JobRunner trainer_;
    Profiler profiler_;
};

} // namespace vernier::workbench
