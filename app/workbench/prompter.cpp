#include "app/workbench/prompter.h"

#include "app/workbench/tasks.h"
#include "views/generation/prompt_panel.h"
#include "views/qt_string.h"
#include "views/training/options_form.h"

namespace vernier::workbench {

using views::PromptPanel;
using views::qt;

Prompter::Prompter(PromptPanel& panel, const views::OptionsForm& form) : panel_(&panel), form_(&form) {
    connect(panel_, &PromptPanel::generate_requested, this, &Prompter::start);
    connect(panel_, &PromptPanel::stop_requested, &runner_, &JobRunner::request_stop);
    connect(&runner_, &JobRunner::wrote, panel_, &PromptPanel::append);
    connect(&runner_, &JobRunner::warned, panel_, &PromptPanel::show_warning);
    connect(&runner_, &JobRunner::progressed, panel_, &PromptPanel::set_status);
    connect(&runner_, &JobRunner::finished, panel_, &PromptPanel::end);
    connect(&runner_, &JobRunner::failed, panel_,
            [this](const Failure& failure) { panel_->end(failure.stopped ? tr("Stopped.") : qt(failure.message)); });
}

void Prompter::start() {
    panel_->begin();
    try {
        RunOptions options = form_->options();
        panel_->fill_in(options);
        runner_.start(panel_->converses() ? Tasks::chat(options, panel_->turns()) : Tasks::generate(options));
    } catch (const Error& error) {
        panel_->end(qt(error.what()));
    }
}

} // namespace vernier::workbench
