#include "views/training/options_form.h"

#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QGroupBox>
#include <QLineEdit>
#include <QToolButton>

namespace vernier::views {
namespace {

bool names_file(const std::string& key) {
    return key == "data" || key == "val_data" || key == "chat_template";
}

bool names_folder(const std::string& key) {
    return key == "out" || key == "adapter";
}

} // namespace

/// One field's change, with those of the fields that it cleared. It has been made when this is pushed.
class OptionsForm::Edit final : public QUndoCommand {
public:
    Edit(OptionsForm& form, std::map<std::string, QString> before, const QString& what)
        : QUndoCommand(what), form_(&form), before_(std::move(before)), after_(form.accepted_) {}

    void undo() override { show(before_); }
    void redo() override { show(after_); }

private:
    void show(const std::map<std::string, QString>& texts) {
        for (const auto& [key, text] : texts) {
            if (form_->text(key) != text) {
                form_->set_text(key, text);
            }
        }
        Q_EMIT form_->edited();
    }

    OptionsForm* form_;
    std::map<std::string, QString> before_;
    std::map<std::string, QString> after_;
};

OptionsForm::OptionsForm(PolicyDocument& policy, QWidget* parent) : QWidget(parent), policy_(&policy) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 4, 0);
    add_group(tr("Run"), {{"data", tr("Data")},
                          {"out", tr("Run folder")},
                          {"steps", tr("Steps")},
                          {"epochs", tr("Epochs")},
                          {"batch", tr("Batch size")},
                          {"seq", tr("Sequence length")},
                          {"accumulate", tr("Accumulation")}});
    add_group(tr("LoRA and freezing"), {{"lora", tr("LoRA rank")},
                                        {"lora_alpha", tr("Alpha")},
                                        {"lora_dropout", tr("LoRA dropout")},
                                        {"lora_targets", tr("Targets")},
                                        {"dora", tr("DoRA")},
                                        {"modules_to_save", tr("Also train")},
                                        {"add_tokens", tr("New tokens")},
                                        {"adapter", tr("From adapter")},
                                        {"freeze", tr("Freeze")},
                                        {"frozen_dtype", tr("Frozen dtype")}});
    add_group(tr("Precision"), {{"loss_scale", tr("First loss scale")},
                                {"outliers", tr("Outliers")},
                                {"outlier_window", tr("Outlier window")},
                                {"outlier_threshold", tr("Outlier threshold")},
                                {"numerics_every", tr("Tensor statistics every")}})
        .insertRow(0, tr("Policy"), make_preset_box(policy));
    add_group(tr("Optimizer"), {{"lr", tr("Learning rate")},
                                {"schedule", tr("Schedule")},
                                {"warmup", tr("Warm-up steps")},
                                {"cooldown", tr("Cool-down steps")},
                                {"objective", tr("Objective")},
                                {"optimizer", tr("Optimizer")},
                                {"weight_decay", tr("Weight decay")},
                                {"clip", tr("Clip at norm")},
                                {"beta1", tr("Beta 1")},
                                {"beta2", tr("Beta 2")},
                                {"epsilon", tr("Epsilon")},
                                {"momentum", tr("Momentum")},
                                {"nesterov", tr("Nesterov")},
                                {"dropout", tr("Dropout")}});
    add_group(tr("Sparsity"), {{"sparsity", tr("Pattern")}, {"sparse_gemm", tr("Sparse GEMM")}});
    add_group(tr("Records"), {{"data_format", tr("Format")},
                              {"columns", tr("Columns")},
                              {"user", tr("User's turn")},
                              {"assistant", tr("Assistant's turn")},
                              {"subset", tr("Subset or sheet")},
                              {"split", tr("Data set's split")},
                              {"data_weights", tr("Weights of the data")},
                              {"encoding", tr("Encoding")},
                              {"delimiter", tr("Delimiter")},
                              {"no_quotes", tr("No quotes")},
                              {"skip_bad_rows", tr("Skip bad rows")},
                              {"chat_template", tr("Chat template")},
                              {"system", tr("System message")},
                              {"template_var", tr("Template variables")},
                              {"date", tr("Template's date")}});
    add_group(tr("Rows"), {{"pack", tr("Pack")},
                           {"truncate", tr("Truncate")},
                           {"val_fraction", tr("Validation share")},
                           {"val_data", tr("Validation data")},
                           {"val_split", tr("Split")},
                           {"eval_every", tr("Evaluate every")},
                           {"patience", tr("Patience")},
                           {"no_shuffle", tr("File order")},
                           {"seed", tr("Seed")}});
    add_group(tr("Machine"), {{"device", tr("Device")},
                              {"threads", tr("Threads")},
                              {"isa", tr("Instruction set")},
                              {"gemm", tr("GEMM")},
                              {"tuning", tr("Tuning")},
                              {"streams", tr("Streams")},
                              {"target", tr("Plan for GPU")},
                              {"budget", tr("Memory budget")},
                              {"alignment", tr("Alignment")},
                              {"check_memory", tr("Check memory")}});
    add_group(tr("Ranks"), {{"ranks", tr("Processes")},
                            {"shard_optimizer", tr("Shard the optimizer")},
                            {"step_rows", tr("Rows in a step")}});
    add_group(tr("Saving"), {{"keep", tr("Result")},
                             {"checkpoint_every", tr("Checkpoint every")},
                             {"keep_checkpoints", tr("Checkpoints kept")},
                             {"save_dtype", tr("Dtype")},
                             {"shard_size", tr("Shard size")}});
    layout->addStretch();
    set_options({});
}

QFormLayout& OptionsForm::add_group(const QString& title, const Fields& fields) {
    auto* group = new QGroupBox(title);
    auto* form = new QFormLayout(group);
    for (const auto& [key, label] : fields) {
        QWidget* field = fields_[key] = make_field(key);
        field->setObjectName(qt(key));
        field->setAccessibleName(label);
        field->setToolTip(option_tip(key));
        form->addRow(label, names_file(key) || names_folder(key) ? with_browse_button(key, field) : field);
    }
    layout()->addWidget(group);
    return *form;
}

QWidget* OptionsForm::make_field(const std::string& key) {
    const OptionSpec& spec = option_spec(key);
    const auto finished = [this, key] { finish_editing(key); };
    if (spec.is_switch()) {
        auto* box = new QCheckBox;
        connect(box, &QCheckBox::clicked, this, finished);
        return box;
    }
    if (!spec.choices.empty()) {
        auto* combo = new Choice;
        if (spec.text({}).empty()) {
            combo->addItem(tr("automatic"), QString());
        }
        for (const std::string_view choice : spec.choices) {
            combo->addItem(qt(choice), qt(choice));
        }
        connect(combo, &QComboBox::activated, this, finished);
        return combo;
    }
    auto* line = new Field;
    line->setAcceptDrops(false); // It would take a file for its URL. The window knows better.
    const std::map<std::string, QString> hints{{"data", tr("a file, a folder or a data set")},
                                               {"lr", tr("automatic, or auto to search")},
                                               {"user", QStringLiteral("{question}")},
                                               {"assistant", QStringLiteral("{answer}")},
                                               {"modules_to_save", tr("nothing")},
                                               {"add_tokens", tr("none")},
                                               {"patience", tr("none")},
                                               {"target", tr("like h100")},
                                               {"objective", QStringLiteral("sft")},
                                               {"lora", tr("none: train all")},
                                               {"lora_targets", tr("all linear layers")},
                                               {"adapter", tr("none")},
                                               {"freeze", tr("nothing")},
                                               {"system", tr("none")},
                                               {"template_var", tr("NAME=VALUE, or a JSON object")},
                                               {"val_data", tr("none")}};
    line->setPlaceholderText(hints.contains(key) ? hints.at(key) : tr("automatic"));
    connect(line, &QLineEdit::editingFinished, this, finished);
    return line;
}

QWidget* OptionsForm::with_browse_button(const std::string& key, QWidget* field) {
    auto* button = new QToolButton;
    button->setText(QStringLiteral("…"));
    button->setAccessibleName(tr("Browse"));
    connect(button, &QToolButton::clicked, this, [this, key] {
        const QString title = fields_.at(key)->accessibleName();
        const QString path = names_file(key) ? QFileDialog::getOpenFileName(this, title)
                                             : QFileDialog::getExistingDirectory(this, title);
        if (!path.isEmpty()) {
            qobject_cast<QLineEdit*>(fields_.at(key))->setText(path);
            finish_editing(key);
        }
    });
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->addWidget(field);
    layout->addWidget(button);
    return row;
}

void OptionsForm::edit(const std::string& key, const QString& text) {
    const QString before = accepted_[key];
    set_text(key, text);
    accepted_[key] = before;
    finish_editing(key);
}

/// As with a flag over a config file: choosing SGD clears AdamW's betas, and typing steps clears the epochs.
void OptionsForm::finish_editing(const std::string& key) {
    if (accepted_[key] == text(key)) {
        return;
    }
    std::map<std::string, QString> before = accepted_;
    accepted_[key] = text(key);
    // A target is a GPU, whatever device was named.
    if (key == "target" && !text(key).isEmpty()) {
        for (const char* other : {"device", "threads", "isa", "gemm"}) {
            set_text(other, qt(option_spec(other).text({})));
        }
    }
    if ((key == "batch" || key == "seq") && text("tuning").startsWith('{')) {
        set_text("tuning", "auto"); // That came with a run, and is for the run's shapes.
    }
    for (const OptionSpec& spec : option_table()) {
        if (spec.goes_with == key && !text(key).isEmpty()) {
            set_text(std::string(spec.key), qt(spec.text({})));
        }
    }
    policy_->history().push(new Edit(*this, std::move(before), fields_.at(key)->accessibleName()));
}

QString OptionsForm::text(const std::string& key) const {
    QWidget* field = fields_.at(key);
    if (const auto* box = qobject_cast<QCheckBox*>(field)) {
        return box->isChecked() ? "true" : "false";
    }
    if (const auto* combo = qobject_cast<QComboBox*>(field)) {
        return combo->currentData().toString();
    }
    return qobject_cast<QLineEdit*>(field)->text().trimmed();
}

void OptionsForm::set_text(const std::string& key, const QString& text) {
    accepted_[key] = text;
    QWidget* field = fields_.at(key);
    if (auto* box = qobject_cast<QCheckBox*>(field)) {
        box->setChecked(text == "true");
    } else if (auto* combo = qobject_cast<QComboBox*>(field)) {
        combo->setCurrentIndex(combo->findData(text));
    } else {
        qobject_cast<QLineEdit*>(field)->setText(text);
    }
}

RunOptions OptionsForm::options() const {
    std::map<std::string, std::string> flags;
    for (const auto& [key, field] : fields_) {
        if (const QString typed = text(key); !typed.isEmpty()) {
            flags[key] = names_file(key) || names_folder(key) ? typed_path(typed) : typed.toStdString();
        }
    }
    RunOptions options;
    apply_flags(options, flags);
    options.policy = policy_source(policy_->policy());
    return options;
}

void OptionsForm::set_options(const RunOptions& options) {
    policy_->adopt(load_policy(options.policy));
    for (const auto& [key, field] : fields_) {
        set_text(key, qt(option_spec(key).text(options)));
    }
}

} // namespace vernier::views
