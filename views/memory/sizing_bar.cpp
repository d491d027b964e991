#include "views/memory/sizing_bar.h"

#include "engine/core/units.h"
#include "engine/formats/gpu_file.h"
#include "engine/options/option_table.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>

namespace vernier::views {

SizingBar::SizingBar(QWidget* parent)
    : QWidget(parent),
      mode_(new Choice),
      batch_(make_count("batch", 1, 1)),
      length_(make_count("seq", 0, 64)),
      target_(new Choice),
      budget_(new Field) {
    mode_->addItem(tr("training"), "train");
    mode_->addItem(tr("evaluating"), "eval");
    mode_->addItem(tr("generating"), "infer");
    connect(mode_, &QComboBox::activated, this, &SizingBar::mode_changed);
    length_->setSpecialValueText(tr("automatic"));
    target_->addItem(tr("this machine"), QString());
    for (const std::string_view name : gpu_names()) {
        target_->addItem(qt(name), qt(name));
    }
    connect(target_, &QComboBox::activated, this,
            [this] { Q_EMIT option_edited("target", target_->currentData().toString()); });
    budget_->setPlaceholderText(tr("what is available"));
    budget_->setMinimumWidth(8 * fontMetrics().averageCharWidth());
    connect(budget_, &QLineEdit::editingFinished, this, [this] { Q_EMIT option_edited("budget", budget_->text()); });

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    const auto add = [&](QWidget* control, const char* name, const QString& label) {
        control->setObjectName(QStringLiteral("sizing ") + name);
        control->setAccessibleName(label);
        row->addWidget(new QLabel(label));
        row->addWidget(control);
        row->addSpacing(12);
    };
    add(mode_, "mode", tr("Plan for"));
    add(batch_, "batch", tr("Batch size"));
    add(length_, "seq", tr("Sequence length"));
    add(target_, "target", tr("On"));
    add(budget_, "budget", tr("Budget"));
    row->addStretch(1);
    set_options({});
}

QSpinBox* SizingBar::make_count(const std::string& key, int least, int step) {
    auto* box = new QSpinBox;
    box->setRange(least, static_cast<int>(option_spec(key).range.most));
    box->setSingleStep(step);
    box->setKeyboardTracking(false);
    connect(box, &QSpinBox::valueChanged, this,
            [this, key](int value) { Q_EMIT option_edited(key, value == 0 ? QString() : QString::number(value)); });
    return box;
}

std::string SizingBar::mode() const {
    return mode_->currentData().toString().toStdString();
}

void SizingBar::set_options(const RunOptions& options) {
    const QSignalBlocker quiet(this);
    batch_->setValue(static_cast<int>(options.batch));
    length_->setValue(static_cast<int>(options.seq.value_or(0)));
    if (const QString target = qt(option_spec("target").text(options)); target_->findData(target) < 0) {
        target_->addItem(target, target);
    }
    target_->setCurrentIndex(target_->findData(qt(option_spec("target").text(options))));
    if (parse_bytes(budget_->text().toStdString()) != options.budget) { // Else it keeps the unit that was typed.
        budget_->setText(qt(option_spec("budget").text(options)));
    }
}

} // namespace vernier::views
