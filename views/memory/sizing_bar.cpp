#include "views/memory/sizing_bar.h"

#include "engine/formats/gpu_file.h"
#include "views/document/document.h"
#include "views/option_field.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QBoxLayout>

namespace vernier::views {

SizingBar::SizingBar(Document& document) {
    auto* mode = new Choice;
    mode->setObjectName("sizing mode");
    mode->addItem(tr("training"), QString());
    mode->addItem(tr("evaluating"), "eval");
    mode->addItem(tr("generating"), "infer");
    connect(mode, &QComboBox::activated, this,
            [&document, mode] { document.sizing_mode.set(mode->currentData().toString().toStdString()); });

    auto* target = new Choice;
    target->setObjectName("sizing target");
    target->addItem(tr("this machine"), QString());
    for (const std::string_view name : gpu_names()) {
        target->addItem(qt(name), qt(name));
    }
    connect(target, &QComboBox::activated, this,
            [&document, target] { document.options.edit("target", target->currentData().toString()); });
    connect(&document.options, &OptionsDocument::changed, this, [&document, target] {
        const QString& name = document.options.text("target");
        if (target->findData(name) < 0) {
            target->addItem(name, name);
        }
        target->setCurrentIndex(target->findData(name));
    });

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    const auto add = [&](QWidget* control, const QString& label, int stretch) {
        control->setAccessibleName(label);
        row->addWidget(new QLabel(label));
        row->addWidget(control, stretch);
        row->addSpacing(space::usual);
    };
    add(mode, tr("Plan for"), 0);
    add(target, tr("On"), 0);
    add(OptionField::make(document, "batch", "sizing "), OptionsDocument::label_of("batch"), 1);
    add(OptionField::make(document, "seq", "sizing "), OptionsDocument::label_of("seq"), 2);
    add(OptionField::make(document, "budget", "sizing "), tr("Budget"), 3);
    document.can.watch(this, [this, &document] { setEnabled(document.can->edit); });
}

} // namespace vernier::views
