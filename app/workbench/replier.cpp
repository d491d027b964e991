#include "app/workbench/replier.h"

#include "app/workbench/tasks.h"
#include "views/qt_string.h"
#include "views/training/options_form.h"

namespace vernier::workbench {

using views::qt;
using views::RepliesView;

Replier::Replier(RepliesView& view, const views::OptionsForm& form) : view_(&view), form_(&form) {
    connect(view_, &RepliesView::compare_requested, this, [this] {
        view_->clear();
        reply(Side::Before);
    });
    connect(view_, &RepliesView::stop_requested, this, [this] { end(tr("Stopped.")); });
    connect(&runner_, &JobRunner::wrote, this, [this](const QString& text) { view_->append(side_, text); });
    connect(&runner_, &JobRunner::finished, this, [this] { side_ == Side::Before ? reply(Side::After) : end({}); });
    connect(&runner_, &JobRunner::failed, this, [this](const Failure& failure) { end(qt(failure.message)); });
    end({});
}

void Replier::set_sources(const std::string& model, const std::string& run) {
    if (model != model_ || run != run_) {
        model_ = model;
        run_ = run;
        view_->clear();
        end({});
    }
}

void Replier::reply(Side side) {
    side_ = side;
    try {
        RunOptions options = form_->options();
        view_->fill_in(options);
        options.model = side == Side::Before ? model_ : run_;
        runner_.start(Tasks::generate(options));
        view_->set_state(true, true);
    } catch (const Error& error) {
        end(qt(error.what()));
    }
}

void Replier::end(const QString& status) {
    runner_.abandon();
    view_->set_status(status);
    view_->set_state(!model_.empty() && !run_.empty(), false);
}

} // namespace vernier::workbench
