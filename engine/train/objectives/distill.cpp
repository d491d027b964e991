#include "engine/core/strings.h"
#include "engine/models/open_model.h"
#include "engine/ops/cross_entropy.h"
#include "engine/text/chat/tokenizer_files.h"
#include "engine/text/tokenizer/tokenizer.h"
#include "engine/train/objectives/next_token.h"

namespace vernier::objectives {
namespace {

constexpr std::string_view teacher_module = "teacher";

Index classes_of(const Model& model) {
    return language_model(model).config().vocabulary_size;
}

/// GGUF gives each row of padding a token.
std::string spelling_in(const Tokenizer& tokenizer, TokenId id) {
    return tokenizer.spelling(id) == fmt::format("[PAD{}]", id) ? "" : std::string(tokenizer.spelling(id));
}

/// Empty if each id means the same to both. Without tokenizers, only sizes within 1% can pass for padding.
std::string vocabulary_difference(Model& student, Model& teacher, const Monitor& monitor) {
    const auto [fewer, more] = std::minmax({classes_of(student), classes_of(teacher)});
    if (!student.files().has("tokenizer.json") || !teacher.files().has("tokenizer.json")) {
        return more - fewer <= more / 100
                   ? ""
                   : fmt::format("it has {} tokens, and the model {}", classes_of(teacher), classes_of(student));
    }
    QuietMonitor quiet(monitor);
    std::vector<std::string> own;
    {
        const Tokenizer tokenizer(TokenizerFile(student.files()).json.root(),
                                  quiet); // One at a time takes less memory.
        for (TokenId id = 0; id < more; ++id) {
            own.push_back(id < classes_of(student) ? spelling_in(tokenizer, id) : "");
        }
    }
    const Tokenizer tokenizer(TokenizerFile(teacher.files()).json.root(), quiet);
    for (TokenId id = 0; id < more; ++id) {
        if (const std::string theirs = id < classes_of(teacher) ? spelling_in(tokenizer, id) : ""; theirs != own[id]) {
            return fmt::format("id {} is '{}' to it, and '{}' to the model", id, excerpt(theirs), excerpt(own[id]));
        }
    }
    return "";
}

/// Ready ids may lie in the student's padding.
void require_known_ids(const RunData& data, const Model& teacher) {
    for (const Dataset* rows : {&data.rows, &data.validation}) {
        rows->for_each([&, classes = classes_of(teacher)](const Row& row) {
            if (std::ranges::any_of(row.ids, [&](TokenId id) { return id >= classes; })) {
                throw bad_input("--teacher: row {} of the data has an id beyond its vocabulary of {}", row.index + 1,
                                classes);
            }
        });
    }
}

std::unique_ptr<Model> open_teacher(const ObjectiveSetup& setup) {
    if (setup.options.teacher.empty()) {
        throw bad_input("--teacher is required: name the model to distill from");
    }
    std::unique_ptr<Model> teacher = open_model(setup.options.teacher, setup.monitor);
    if (teacher->files().is_lone_config() && !setup.model.files().is_lone_config()) {
        throw bad_input("{}: a config alone has random weights, which teach nothing; name the model's folder",
                        setup.options.teacher);
    }
    teacher->scope = fmt::format("{}.", teacher_module);
    if (const std::string difference = vocabulary_difference(setup.model, *teacher, setup.monitor);
        !difference.empty()) {
        throw bad_input("{}: a teacher needs the model's vocabulary, but {}", setup.options.teacher, difference);
    }
    if (classes_of(*teacher) < classes_of(setup.model)) {
        require_known_ids(setup.data, *teacher);
    }
    Repository* adapter = teacher->files().adapter();
    setup.options.teacher = adapter != nullptr ? adapter->name() : teacher->files().name();
    return teacher;
}

/// Knowledge distillation (Hinton et al., 2015): for each target, the KL divergence from the teacher's distribution.
class Distill final : public NextToken {
public:
    explicit Distill(const ObjectiveSetup& setup)
        : NextToken(setup),
          teacher_(open_teacher(setup)),
          how_{setup.options.distill_temperature.value_or(1), setup.options.label_weight.value_or(0),
               language_model(*teacher_).config().logit_softcap} {
        setup.options.distill_temperature = how_.temperature;
        setup.options.label_weight = how_.label_weight;
    }

    [[nodiscard]] Model* teacher() const override { return teacher_.get(); }

private:
    /// The teacher comes first, so that it has given its memory back before the student's activations pile up.
    [[nodiscard]] Tensor loss(Decoder& decoder) const override {
        const Tensor taught = decoder.logits_of(language_model(*teacher_).config(), teacher_module);
        const Tensor logits = decoder.logits(decoder.hidden_states());
        return ops::distillation_loss(logits, taught, decoder.targets(), how_, decoder.config().logit_softcap);
    }

    std::unique_ptr<Model> teacher_;
    ops::Distillation how_;
};

} // namespace

extern const ObjectiveKind distill{
    "distill", make_objective<Distill>, RowForm::Examples, {"teacher", "distill_temperature", "label_weight"}};

} // namespace vernier::objectives
