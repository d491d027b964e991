#include "views/parity/parity_panel.h"

#include "engine/options/option_table.h"
#include "views/document/document.h"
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

ParityPanel::ParityPanel(Document& document) {
    auto* controls = new QHBoxLayout;
    const std::array fields{add_field(*controls, "reference", tr("Compare with"),
                                      tr("fp32 on the CPU, or a file of hidden states saved from transformers"), 4),
                            add_field(*controls, "tolerance", tr("Tolerance"), tr("predicted from the types"), 2)};
    const auto fill_in = [fields](RunOptions& options) {
        for (const QLineEdit* field : fields) {
            if (const QString typed = field->text().trimmed(); !typed.isEmpty()) {
                apply_flags(options, {{field->objectName().toStdString(), typed.toStdString()}});
            }
        }
    };
    QPushButton* start = add_button(*controls, "check_parity", tr("&Check"),
                                    [&document, fill_in] { Q_EMIT document.requests.check_parity(fill_in); });
    QLabel* status = named_label("parity_status", "strong");
    auto* plot = new ParityPlot;
    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(status);
    layout->addLayout(controls);
    layout->addWidget(plot, 1);

    document.parity.watch(this, [&document, plot] { plot->set_layers(document.parity->layers); });
    document.can.watch(this, [&document, start] { start->setEnabled(document.can->start); });
    document.statuses.watch(this, [&document, status] {
        const QString text = document.status_of(Activity::Comparing).text;
        status->setText(text.isEmpty() ? tr("Check runs the policy a layer at a time, on your data and device.")
                                       : text);
    });
}

} // namespace vernier::views
