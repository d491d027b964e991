#include "views/parity/parity_panel.h"

#include "engine/options/option_table.h"
#include "views/parity/parity_plot.h"
#include "views/widgets.h"

namespace vernier::views {
namespace {

/// Named after its option.
QLineEdit* add_field(QBoxLayout& layout, const char* key, const QString& label, const QString& hint, int stretch) {
    auto* field = new QLineEdit;
    field->setObjectName(key);
    field->setAccessibleName(label);
    field->setPlaceholderText(hint);
    field->setToolTip(option_tip(key));
    layout.addWidget(new QLabel(label));
    layout.addWidget(field, stretch);
    return field;
}

} // namespace

ParityPanel::ParityPanel(QWidget* parent) : QWidget(parent), plot_(new ParityPlot), status_(plain_label()) {
    auto* controls = new QHBoxLayout;
    reference_ = add_field(*controls, "reference", tr("Compare with"),
                           tr("fp32 on the CPU, or a file of hidden states saved from transformers"), 4);
    tolerance_ = add_field(*controls, "tolerance", tr("Tolerance"), tr("predicted from the types"), 1);
    start_ = add_button(*controls, "check_parity", tr("&Check"), [this] { Q_EMIT start_requested(); });
    stop_ = add_button(*controls, "stop_parity", tr("S&top"), [this] { Q_EMIT stop_requested(); });
    status_->setObjectName("parity_status");
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(controls);
    layout->addWidget(plot_, 1);
    layout->addWidget(status_);
    clear();
}

void ParityPanel::fill_in(RunOptions& options) const {
    for (const QLineEdit* field : {reference_, tolerance_}) {
        if (const QString typed = field->text().trimmed(); !typed.isEmpty()) {
            apply_flags(options, {{field->objectName().toStdString(), typed.toStdString()}});
        }
    }
}

void ParityPanel::show_result(const ParityResult& result) {
    plot_->set_layers(result.layers);
}

void ParityPanel::set_status(const QString& text) {
    status_->setText(text);
}

void ParityPanel::set_enabled(bool can_start, bool can_stop) {
    start_->setEnabled(can_start);
    stop_->setEnabled(can_stop);
}

void ParityPanel::clear() {
    plot_->set_layers({});
    set_status(
        tr("Check runs the Precision panel's policy a layer at a time, on the Training panel's data and device."));
}

} // namespace vernier::views
