#include "views/option_field.h"

#include "engine/core/units.h"
#include "engine/options/option_table.h"
#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QCheckBox>
#include <QFileDialog>

namespace vernier::views {
namespace {

/// What a run would take for an option that is not set. Empty if that is not known yet.
QString chosen_value(const Outlook& outlook, const std::string& key) {
    const PlanReport& report = outlook.report;
    if (!report.plan) {
        return {};
    }
    std::map<std::string, QString> values{{"lr", QString::number(report.usual_lr)},
                                          {"budget", qt(format_bytes(report.budget_bytes))}};
    if (const std::optional<Schedule>& schedule = outlook.schedule) {
        values.insert({{"epochs", QString::number(schedule->epochs, 'g', 3)},
                       {"steps", QString::number(schedule->steps)},
                       {"eval_every", QString::number(schedule->eval_every)}});
    }
    return values.contains(key) ? values.at(key) : qt(option_spec(key).text(report.options));
}

void follow(Document& document, QWidget* field, const std::function<void()>& show) {
    QObject::connect(&document.options, &OptionsDocument::changed, field, show);
    show();
}

} // namespace

QWidget* OptionField::make(Document& document, const std::string& key, const QString& prefix) {
    const OptionSpec& spec = option_spec(key);
    QWidget* field = nullptr;
    if (spec.is_switch()) {
        auto* box = new QCheckBox;
        QObject::connect(box, &QCheckBox::clicked, box,
                         [&document, key](bool on) { document.options.edit(key, on ? "true" : "false"); });
        follow(document, box, [&document, key, box] { box->setChecked(document.options.is_set(key)); });
        field = box;
    } else if (key == "objective") {
        field = make_objectives(document);
    } else {
        field = spec.choices.empty() ? make_line(document, key) : make_choice(document, key);
    }
    field->setObjectName(prefix + qt(key));
    field->setAccessibleName(OptionsDocument::label_of(key));
    field->setToolTip(option_tip(key));
    document.problem.watch(field, [&document, key, field] {
        const std::optional<Problem>& problem = *document.problem;
        set_role(*field, problem && problem->key == key ? "error" : "");
    });
    return field;
}

QWidget* OptionField::make_choice(Document& document, const std::string& key) {
    const OptionSpec& spec = option_spec(key);
    auto* box = new Choice;
    if (spec.text({}).empty()) {
        box->addItem({}, QString());
        document.outlook.watch(box, [&document, key, box] {
            const QString value = document.options.is_set(key) ? QString() : chosen_value(*document.outlook, key);
            box->setItemText(0, value.isEmpty() ? tr("default") : tr("%1 (chosen)").arg(value));
        });
    }
    for (const std::string_view choice : spec.choices) {
        box->addItem(qt(choice), qt(choice));
    }
    QObject::connect(box, &QComboBox::activated, box,
                     [&document, key, box] { document.options.edit(key, box->currentData().toString()); });
    follow(document, box, [&document, key, box] { box->setCurrentIndex(box->findData(document.options.text(key))); });
    return box;
}

/// It offers those that the data has the shape for. A problem leaves no outlook, and so the list as it was.
QWidget* OptionField::make_objectives(Document& document) {
    auto* box = new Choice;
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const auto add = [box](const QString& name) {
        const std::map<QString, QString> titles{{"sft", tr("Imitate the answers")},
                                                {"dpo", tr("DPO: prefer the chosen")},
                                                {"orpo", tr("ORPO: imitate and prefer")},
                                                {"kto", tr("KTO: thumbs up and down")},
                                                {"distill", tr("Distill a teacher")}};
        box->addItem(titles.contains(name) ? titles.at(name) : name, name);
    };
    const auto show = [=, &document] {
        if (!document.outlook->objectives.empty() || box->count() == 0) {
            box->clear();
            std::ranges::for_each(document.outlook->objectives, add, qt);
        }
        const QString given = document.options.text("objective");
        const QString wanted = given.isEmpty() ? chosen_value(*document.outlook, "objective") : given;
        if (box->findData(wanted.isEmpty() ? "sft" : wanted) < 0) {
            add(wanted.isEmpty() ? "sft" : wanted);
        }
        box->setCurrentIndex(std::max(box->findData(wanted), 0));
    };
    QObject::connect(box, &QComboBox::activated, box,
                     [&document, box] { document.options.edit("objective", box->currentData().toString()); });
    document.outlook.watch(box, show);
    follow(document, box, show);
    return box;
}

QWidget* OptionField::make_line(Document& document, const std::string& key) {
    auto* line = new Field;
    line->setAcceptDrops(false); // It would take a file for its URL. The window knows better.
    QObject::connect(line, &QLineEdit::editingFinished, line,
                     [&document, key, line] { document.options.edit(key, line->text()); });
    follow(document, line, [&document, key, line] {
        if (line->text() != document.options.text(key) && !line->isModified()) {
            line->setText(document.options.text(key));
        }
        if (!line->hasFocus() && !OptionsDocument::names_file(key)) { // A path says most at its end.
            line->setCursorPosition(0);
        }
    });
    document.outlook.watch(line, [&document, key, line] {
        const QString value = document.options.is_set(key) ? QString() : chosen_value(*document.outlook, key);
        line->setPlaceholderText(value.isEmpty() ? hint(key) : tr("%1 (chosen)").arg(value));
    });
    return line;
}

QString OptionField::hint(const std::string& key) {
    const std::map<std::string, QString> hints{{"data", tr("a file, a folder or a data set")},
                                               {"out", tr("the next free one in runs/")},
                                               {"user", QStringLiteral("{question}")},
                                               {"assistant", QStringLiteral("{answer}")},
                                               {"modules_to_save", tr("nothing")},
                                               {"add_tokens", tr("none")},
                                               {"patience", tr("none")},
                                               {"target", tr("like h100")},
                                               {"teacher", tr("a larger model")},
                                               {"lora", tr("none: train all")},
                                               {"lora_targets", tr("all linear layers")},
                                               {"adapter", tr("none")},
                                               {"freeze", tr("nothing")},
                                               {"system", tr("none")},
                                               {"template_var", tr("NAME=VALUE, or a JSON object")},
                                               {"val_data", tr("none")}};
    return hints.contains(key) ? hints.at(key) : tr("default");
}

bool OptionField::browse(Document& document, const std::string& key, QWidget& parent) {
    const QString title = OptionsDocument::label_of(key);
    const QString path = OptionsDocument::names_file(key) ? QFileDialog::getOpenFileName(&parent, title)
                                                          : QFileDialog::getExistingDirectory(&parent, title);
    if (!path.isEmpty()) {
        document.options.edit(key, path);
    }
    return !path.isEmpty();
}

} // namespace vernier::views
