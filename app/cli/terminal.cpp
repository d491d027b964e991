#include "app/cli/terminal.h"

#include "engine/core/interruption.h"
#include "engine/core/units.h"

#include <cmath>
#include <csignal>
#include <cstdio>

#include <sys/ioctl.h>
#include <unistd.h>

namespace vernier::cli {
namespace {

int terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/// Unlike fmt::print, this does not throw: a closed stderr is no reason to lose a run.
void show(const std::string& text) {
    std::fputs(text.c_str(), stderr);
}

} // namespace

Terminal::Terminal() : columns_(terminal_columns()) {
    catch_interruptions();
    // Ctrl-C also ends a `tee` that reads the progress. That must not end the run before it has saved.
    std::signal(SIGPIPE, SIG_IGN);
    // A limit on the size of files then fails a write, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
}

void Terminal::progress(const Progress& progress) {
    const bool is_training = progress.stage == "train";
    const bool is_milestone = is_training && (progress.done == 1 || progress.done == progress.total);
    if (!is_milestone && since_shown_.seconds() < (columns_ > 0 ? 0.1 : 2.0)) {
        return;
    }
    since_shown_ = {};
    const std::string line =
        is_training ? describe_step(progress) : fmt::format("{}: {}", progress.stage, to_string(progress));
    if (columns_ == 0) {
        print_line(line);
        return;
    }
    clear_line();
    show(line.substr(0, columns_ - 1));
    line_is_open_ = true;
}

/// What matters most comes first, since a narrow terminal cuts the end off.
std::string Terminal::describe_step(const Progress& progress) const {
    const double left = progress.seconds_left().value_or(0);
    return fmt::format(
        "step {}/{}, epoch {:.2f}, loss {:.4f}, lr {:.2g}, grad norm {:.3g}{}, {} {}/s", progress.done, progress.total,
        epochs_a_step_ * static_cast<double>(progress.done), last_step_.loss, last_step_.lr, last_step_.grad_norm,
        progress.done < progress.total ? fmt::format(", about {} left", format_duration(left)) : "",
        format_count(std::llround(static_cast<double>(progress.tokens) / progress.seconds)), progress.counted);
}

void Terminal::warn(const std::string& message) {
    print_line("warning: " + message);
}

bool Terminal::stop_requested() const {
    return was_interrupted();
}

void Terminal::planned(const PlanReport& report) {
    print_line(fmt::format("it fits, in {} of {} (predicted)\n{}, on batches of {}\non {}{}, under {}",
                           format_bytes(report.needed_bytes()), format_bytes(report.budget_bytes),
                           report.describe_model(), report.describe_rows(report.options.batch), report.describe_ranks(),
                           report.plan->device.describe(), report.describe_policy()));
    if (!report.options.objective.empty()) {
        print_line(fmt::format("the objective is {}{}{}", report.options.objective,
                               report.options.teacher.empty() ? "" : ", from ", report.options.teacher));
    }
    if (const std::string savings = report.describe_savings(); !savings.empty()) {
        print_line(fmt::format("to fit, it {}", savings));
    }
}

void Terminal::scheduled(const Schedule& schedule) {
    epochs_a_step_ = schedule.epochs / static_cast<double>(schedule.steps);
    print_line(fmt::format("learning rate {:g}{}; {:.3g} epoch{}{}, which is {} step{}", schedule.lr,
                           schedule.chose_lr ? " (chosen for this model and method)" : "", schedule.epochs,
                           schedule.epochs == 1 ? "" : "s", schedule.chose_epochs ? " (chosen for this much data)" : "",
                           format_count(schedule.steps), schedule.steps == 1 ? "" : "s"));
    if (schedule.validation_rows > 0) {
        print_line(fmt::format("validation rows: {}, evaluated {}", format_count(schedule.validation_rows),
                               schedule.eval_every > 0
                                   ? fmt::format("{}every {} steps",
                                                 schedule.early_evaluation > 0 ? "after the first epoch and " : "",
                                                 format_count(schedule.eval_every))
                                   : "at the start and the end"));
    }
}

void Terminal::began(const fs::path& /*run*/, Index steps_done) {
    if (steps_done > 0) {
        print_line(fmt::format("going on from the checkpoint of step {}", steps_done));
    }
}

void Terminal::logged(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        last_step_ = *step;
        if (step->outlier) {
            print_line(fmt::format("step {} is an outlier{}: loss {:.4g}, gradient norm {:.4g}", step->step,
                                   step->skipped() ? ", and was skipped" : "", step->loss, step->grad_norm));
        } else if (step->skip == StepEvent::Skip::NonFinite && std::isfinite(step->loss)) {
            print_line(fmt::format("step {} was skipped: its gradients overflowed at a loss scale of {:g}", step->step,
                                   step->loss_scale));
        }
    } else if (const auto* validation = std::get_if<EvalEvent>(&event)) {
        const std::string rewards = describe_rewards(validation->metrics);
        print_line(fmt::format("validation loss at step {}: {:.4f}{}{}", validation->step, validation->loss,
                               rewards.empty() ? "" : "; ", rewards));
    }
}

void Terminal::print_line(const std::string& line) {
    clear_line();
    show(line + "\n");
}

void Terminal::clear_line() {
    if (line_is_open_) {
        show("\r\x1b[K");
    }
    line_is_open_ = false;
}

} // namespace vernier::cli
