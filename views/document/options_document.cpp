#include "views/document/options_document.h"

#include "engine/formats/policy_file.h"
#include "engine/options/option_subsets.h"
#include "engine/options/option_table.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QRegularExpression>

namespace vernier::views {
namespace {

using Texts = OptionsDocument::Texts;

QString text_in(const RunOptions& options, const std::string& key) {
    const OptionSpec& spec = option_spec(key);
    const QString text = qt(spec.text(options));
    return spec.range.is_size && !text.isEmpty() ? as_size(text + 'B') : text;
}

/// As with a flag over a config file: choosing SGD clears AdamW's betas, and typing steps clears the epochs.
void reset_what_lapses(Texts& texts, const std::string& key) {
    const auto reset = [&](const std::string& other) { texts[other] = text_in({}, other); };
    if ((key == "batch" || key == "seq") && texts["tuning"].startsWith('{')) {
        reset("tuning"); // That came with a run, and is for the run's shapes.
    }
    // Other data may have another shape, though any can be distilled on.
    if (key == "objective" || (key == "data" && texts["teacher"].isEmpty())) {
        for (const OptionSpec& spec : option_table()) {
            if (shapes_objective(spec) || (key == "data" && spec.key == "objective")) {
                reset(std::string(spec.key));
            }
        }
    }
    if (texts[key].isEmpty()) {
        return;
    }
    if (key == "target") { // It is a GPU, whatever device was named.
        std::ranges::for_each(std::array{"device", "threads", "isa", "gemm"}, reset);
    }
    for (const OptionSpec& spec : option_table()) {
        if (spec.goes_with == key && texts.contains(std::string(spec.key))) {
            reset(std::string(spec.key));
        }
    }
}

} // namespace

QString as_size(const QString& typed) {
    static const QRegularExpression size(R"(^(\d+(?:\.\d+)?) *([kmgtb]?)$)", QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch parts = size.match(typed);
    const QString unit = parts.captured(2).toUpper();
    constexpr double most_gibibytes = 512; // A larger number is of MiB, and one beyond a million of bytes.
    const double number = parts.captured(1).toDouble();
    if (!parts.hasMatch()) {
        return typed;
    }
    if (unit != "B" && (!unit.isEmpty() || number < 1e6)) {
        const QString usual = number < most_gibibytes ? "G" : "M";
        return parts.captured(1) + (unit.isEmpty() ? usual : unit) + "iB";
    }
    const qlonglong bytes = std::llround(number);
    for (const auto& [shift, name] : {std::pair{30, "GiB"}, {20, "MiB"}}) {
        if (bytes > 0 && bytes % (1LL << shift) == 0) {
            return QString::number(bytes >> shift) + name;
        }
    }
    return QString::number(bytes) + 'B';
}

class OptionsDocument::Replacement final : public QUndoCommand {
public:
    Replacement(OptionsDocument& document, Texts other, const QString& what)
        : QUndoCommand(what), document_(&document), other_(std::move(other)) {}

    void undo() override { redo(); }

    void redo() override {
        std::swap(document_->texts_, other_);
        Q_EMIT document_->changed();
        Q_EMIT document_->edited();
    }

private:
    OptionsDocument* document_;
    Texts other_;
};

OptionsDocument::OptionsDocument(PolicyDocument& policy) : policy_(&policy) {
    adopt({});
}

std::vector<OptionsDocument::Group> OptionsDocument::groups() {
    return {
        {tr("Run"),
         {{"data", tr("Data")},
          {"out", tr("Run folder")},
          {"steps", tr("Steps")},
          {"epochs", tr("Epochs")},
          {"batch", tr("Batch size")},
          {"seq", tr("Sequence length")},
          {"accumulate", tr("Accumulation")}}},
        {tr("Preferences and distillation"),
         {{"objective", tr("Objective")},
          {"beta", tr("Beta")},
          {"desirable_weight", tr("Desirable weight")},
          {"undesirable_weight", tr("Undesirable weight")},
          {"teacher", tr("Teacher")},
          {"distill_temperature", tr("Teacher's temperature")},
          {"label_weight", tr("Label weight")}}},
        {tr("LoRA and freezing"),
         {{"lora", tr("LoRA rank")},
          {"lora_alpha", tr("LoRA alpha")},
          {"lora_dropout", tr("LoRA dropout")},
          {"lora_targets", tr("LoRA targets")},
          {"dora", tr("DoRA")},
          {"modules_to_save", tr("Also train")},
          {"add_tokens", tr("New tokens")},
          {"adapter", tr("From adapter")},
          {"freeze", tr("Freeze")},
          {"frozen_dtype", tr("Frozen dtype")}}},
        {tr("Precision"),
         {{"loss_scale", tr("First loss scale")},
          {"outliers", tr("Outliers")},
          {"outlier_window", tr("Outlier window")},
          {"outlier_threshold", tr("Outlier threshold")},
          {"numerics_every", tr("Tensor statistics every")}}},
        {tr("Optimizer"),
         {{"lr", tr("Learning rate")},
          {"schedule", tr("Schedule")},
          {"warmup", tr("Warm-up steps")},
          {"cooldown", tr("Cool-down steps")},
          {"optimizer", tr("Optimizer")},
          {"weight_decay", tr("Weight decay")},
          {"clip", tr("Clip at norm")},
          {"beta1", tr("Beta 1")},
          {"beta2", tr("Beta 2")},
          {"epsilon", tr("Epsilon")},
          {"momentum", tr("Momentum")},
          {"nesterov", tr("Nesterov")},
          {"dropout", tr("Dropout")}}},
        {tr("Sparsity"), {{"sparsity", tr("Pattern")}, {"sparse_gemm", tr("Sparse GEMM")}}},
        {tr("Records"),
         {{"data_format", tr("Format")},
          {"columns", tr("Columns")},
          {"user", tr("Question")},
          {"assistant", tr("Answer")},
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
          {"date", tr("Template's date")}}},
        {tr("Rows"),
         {{"pack", tr("Pack")},
          {"truncate", tr("Truncate")},
          {"val_fraction", tr("Validation share")},
          {"val_data", tr("Validation data")},
          {"val_split", tr("Validation split")},
          {"eval_every", tr("Evaluate every")},
          {"patience", tr("Patience")},
          {"no_shuffle", tr("File order")},
          {"seed", tr("Seed")}}},
        {tr("Machine"),
         {{"device", tr("Device")},
          {"threads", tr("Threads")},
          {"isa", tr("Instruction set")},
          {"gemm", tr("GEMM")},
          {"tuning", tr("Tuning")},
          {"streams", tr("Streams")},
          {"target", tr("Plan for GPU")},
          {"budget", tr("Memory budget")},
          {"alignment", tr("Alignment")},
          {"check_memory", tr("Check memory")}}},
        {tr("Ranks"),
         {{"ranks", tr("Processes")},
          {"shard_optimizer", tr("Shard the optimizer")},
          {"step_rows", tr("Rows in a step")}}},
        {tr("Saving"),
         {{"keep", tr("Result")},
          {"checkpoint_every", tr("Checkpoint every")},
          {"keep_checkpoints", tr("Checkpoints kept")},
          {"save_dtype", tr("Saved dtype")},
          {"shard_size", tr("Shard size")}}},

    };
}

QString OptionsDocument::label_of(const std::string& key) {
    for (const Group& group : groups()) {
        if (const auto found = std::ranges::find(group.labels, key, &decltype(group.labels)::value_type::first);
            found != group.labels.end()) {
            return found->second;
        }
    }
    const std::map<std::string, QString> others{{"policy", tr("Policy")},
                                                {"to", tr("Save as")},
                                                {"dtype", tr("Dtype")},
                                                {"format", tr("Format")},
                                                {"force", tr("Export all the same")},
                                                {"raw", tr("Text to continue")},
                                                {"max_new", tr("Longest reply")},
                                                {"temperature", tr("Temperature")},
                                                {"top_k", tr("Top-k")},
                                                {"top_p", tr("Top-p")},
                                                {"min_p", tr("Min-p")},
                                                {"repetition_penalty", tr("Repetition penalty")},
                                                {"stop_ids", tr("Stop ids")},
                                                {"choices", tr("Columns of multiple choice")}};
    return others.contains(key) ? others.at(key) : QString();
}

bool OptionsDocument::names_file(const std::string& key) {
    return key == "data" || key == "val_data" || key == "chat_template";
}

bool OptionsDocument::names_folder(const std::string& key) {
    return key == "out" || key == "adapter" || key == "teacher";
}

bool OptionsDocument::is_set(const std::string& key) const {
    return texts_.contains(key) && text(key) != text_in({}, key);
}

RunOptions OptionsDocument::read() const {
    std::map<std::string, std::string> flags;
    for (const auto& [key, typed] : texts_) {
        if (!typed.isEmpty()) {
            flags[key] = names_file(key) || names_folder(key) ? typed_path(typed) : typed.toStdString();
        }
    }
    RunOptions options;
    apply_flags(options, flags);
    options.policy = policy_source(policy_->policy());
    return options;
}

void OptionsDocument::adopt(const RunOptions& options) {
    policy_->adopt(options.policy);
    for (const Group& group : groups()) {
        for (const auto& [key, label] : group.labels) {
            texts_[key] = text_in(options, key);
        }
    }
    Q_EMIT changed();
}

void OptionsDocument::edit(const Texts& changes, const QString& what) {
    Texts next = texts_;
    for (const auto& [key, typed] : changes) {
        const QString given = option_spec(key).range.is_size ? as_size(typed.trimmed()) : typed.trimmed();
        const QString settled = given.isEmpty() ? text_in({}, key) : given;
        if (key == "data" && is_set(key) && settled != text(key)) { // These excuse one file's faults.
            next["no_quotes"] = next["skip_bad_rows"] = "false";
        }
        if (next.contains(key) && std::exchange(next[key], settled) != settled) {
            reset_what_lapses(next, key);
        }
    }
    if (next == texts_ && !changes.contains("policy")) {
        Q_EMIT changed(); // So that the field shows its text as it is kept.
        return;
    }
    policy_->history().beginMacro(what);
    if (changes.contains("policy")) {
        policy_->replace(load_policy(changes.at("policy").toStdString()), what);
    }
    policy_->history().push(new Replacement(*this, std::move(next), what));
    policy_->history().endMacro();
}

} // namespace vernier::views
