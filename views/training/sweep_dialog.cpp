#include "views/training/sweep_dialog.h"

#include "engine/core/strings.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"
#include "engine/results/run_writer.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <fmt/core.h>

namespace vernier::views {
namespace {

QString rates_around(double rate) {
    return qt(fmt::format("{:.3g}, {:.3g}, {:.3g}", rate / 2, rate, rate * 2));
}

} // namespace

SweepDialog::SweepDialog(RunOptions base, double usual_lr, QWidget* parent)
    : QDialog(parent),
      base_(std::move(base)),
      rates_(new QLineEdit(rates_around(base_.lr.value_or(usual_lr)))),
      policies_(new QListWidget),
      folder_(new QLineEdit(qt(base_.out))),
      summary_(plain_label()) {
    setWindowTitle(tr("Queue a sweep"));
    setMinimumWidth(70 * fontMetrics().averageCharWidth());
    rates_->setObjectName("sweep_rates");
    policies_->setObjectName("sweep_policies");
    folder_->setObjectName("sweep_folder");
    summary_->setObjectName("sweep_summary");
    list_policies();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    queue_ = buttons->addButton(tr("&Queue"), QDialogButtonBox::AcceptRole);
    queue_->setObjectName("sweep_queue");
    auto* form = new QFormLayout(this);
    form->addRow(tr("&Learning rates"), rates_);
    form->addRow(tr("&Policies"), policies_);
    form->addRow(tr("&Folder"), folder_);
    form->addRow(summary_);
    form->addRow(buttons);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(rates_, &QLineEdit::textChanged, this, &SweepDialog::check);
    connect(folder_, &QLineEdit::textChanged, this, &SweepDialog::check);
    connect(policies_, &QListWidget::itemChanged, this, &SweepDialog::check);
    check();
}

void SweepDialog::list_policies() {
    const std::string own = option_spec("policy").text(base_);
    const auto add = [&](const QString& text, std::string_view source) {
        auto* item = new QListWidgetItem(text, policies_);
        item->setData(Qt::UserRole, qt(source));
        item->setCheckState(source == own ? Qt::Checked : Qt::Unchecked);
    };
    if (base_.policy.value) {
        add(tr("your own"), own);
    }
    for (const std::string_view name : preset_names()) {
        add(qt(name), name);
    }
    policies_->setFixedHeight(policies_->count() * policies_->sizeHintForRow(0) + 2 * policies_->frameWidth());
}

std::vector<RunOptions> SweepDialog::read_fields() const {
    std::vector<RunOptions> runs;
    for (int row = 0; row < policies_->count(); ++row) {
        const std::string policy = policies_->item(row)->data(Qt::UserRole).toString().toStdString();
        const bool is_wanted = policies_->item(row)->checkState() == Qt::Checked;
        for (const std::string& rate : comma_separated(is_wanted ? rates_->text().toStdString() : "")) {
            RunOptions run = base_;
            apply_flags(run, {{"lr", rate}, {"policy", policy}});
            run.out = fs::path(typed_path(folder_->text())) /
                      fmt::format("{}-lr{}", run.policy.value ? "own" : policy, run.lr.value_or(0));
            require_vacant(run.out);
            if (std::ranges::count(runs, run) == 0) {
                runs.push_back(run);
            }
        }
    }
    return runs;
}

void SweepDialog::check() {
    try {
        runs_ = read_fields();
        summary_->setText(runs_.empty() ? tr("Give at least one rate, and tick at least one policy.")
                                        : tr("Runs: %1, one after another, with the window's other options. "
                                             "Each joins the Compare panel as it ends.")
                                              .arg(runs_.size()));
    } catch (const Error& error) {
        runs_.clear();
        summary_->setText(qt(error.what()));
    }
    queue_->setEnabled(!runs_.empty());
}

} // namespace vernier::views
