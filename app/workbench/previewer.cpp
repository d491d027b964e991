#include "app/workbench/previewer.h"

#include "engine/options/option_subsets.h"
#include "engine/tools/data_preview.h"
#include "views/document/document.h"

namespace vernier::workbench {

Previewer::Previewer(views::Document& document) : document_(&document), runner_(document) {
    connect(&document.requests, &views::Requests::read_data, this, [this](bool again) {
        if (again || is_stale_) {
            reload();
        }
    });
    connect(&runner_, &JobRunner::progressed, this, &Previewer::set_status);
    connect(&runner_, &JobRunner::failed, this, [this](const Failure& failure) {
        const DataPreview& last = document_->data->preview; // Its columns stay, to choose others from.
        document_->data.set({{.path = options_.data,
                              .layout = last.path == options_.data ? last.layout : Layout{},
                              .problem = failure.message}});
    });
}

void Previewer::set_options(const RunOptions& options) {
    using enum OptionGroup;
    const RunOptions relevant = only(options, {Model, Adapter, Threads, Data, TrainingData});
    if (std::exchange(options_, relevant) != relevant) {
        reload();
    }
}

void Previewer::set_status(const QString& text) {
    document_->data.edit([&](views::DataView& data) { data.status = text; });
}

void Previewer::reload() {
    runner_.abandon();
    is_stale_ = !document_->is_data_in_sight;
    if (is_stale_ || options_.model.empty() || options_.data.empty()) {
        const bool lacks_model = options_.model.empty() && !options_.data.empty();
        return document_->data.set(
            {.status = lacks_model ? tr("Choose a model too: its tokenizer reads the data.") : QString()});
    }
    set_status(tr("Reading…"));
    runner_.start([options = options_](JobMonitor& monitor) {
        monitor.show(
            [preview = preview_data(options, monitor)](views::Document& document) { document.data.set({preview}); });
        return QString();
    });
}

} // namespace vernier::workbench
