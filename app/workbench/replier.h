#pragma once

#include "app/workbench/job_runner.h"
#include "views/training/replies_view.h"

namespace vernier::views {
class OptionsForm;
} // namespace vernier::views

namespace vernier::workbench {

/// Has the model before a run and the one after it reply to the same prompt, one after the other.
class Replier : public QObject {
    Q_OBJECT

public:
    Replier(views::RepliesView& view, const views::OptionsForm& form);

    /// Either may be empty, and then there is nothing to compare.
    void set_sources(const std::string& model, const std::string& run);

private:
    using Side = views::RepliesView::Side;

    void reply(Side side);
    void end(const QString& status);

    views::RepliesView* view_;
    const views::OptionsForm* form_;
    std::string model_;
    std::string run_;
    Side side_ = Side::Before;
    JobRunner runner_;
};

} // namespace vernier::workbench
