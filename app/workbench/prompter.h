#pragma once

#include "app/workbench/job_runner.h"

namespace vernier::views {
class OptionsForm;
class PromptPanel;
} // namespace vernier::views

namespace vernier::workbench {

/// Runs what the prompt panel asks for, on the device and under the policy that the options form names.
class Prompter : public QObject {
    Q_OBJECT

public:
    Prompter(views::PromptPanel& panel, const views::OptionsForm& form);

private:
    void start();

    views::PromptPanel* panel_;
    const views::OptionsForm* form_;
    JobRunner runner_;
};

} // namespace vernier::workbench
