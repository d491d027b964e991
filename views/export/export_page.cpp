#include "views/export/export_page.h"

#include "engine/core/units.h"
#include "engine/formats/policy_file.h"
#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/words.h"

#include <QButtonGroup>
#include <QFileDialog>
#include <QFormLayout>
#include <QPushButton>
#include <QRegularExpression>

namespace vernier::views {
namespace {

/// As a shell takes it.
QString quoted(QString word) {
    static const QRegularExpression plain(R"(^[\w./-]+$)");
    return plain.match(word).hasMatch() ? word : '\'' + word.replace('\'', R"('\'')") + '\'';
}

/// As Ollama takes it.
QString plain_name(const QString& name) {
    static const QRegularExpression others("[^A-Za-z0-9._]+");
    return name.toLower().replace(others, "-");
}

} // namespace

ExportPage::ExportPage(Document& document)
    : document_(&document),
      purposes_(new QButtonGroup(this)),
      size_(new Tile("export_size", tr("Size"))),
      drift_(new Tile("export_drift", tr("Drift of the weights"))),
      kept_(new Tile("export_kept", tr("Share of the fine-tune kept"))) {
    drift_->setToolTip(tr("How far rounding moves them, as a share of their norm"));
    kept_->setToolTip(tr("It is measured once the export has been loaded again"));
    usage_->setObjectName("export_usage");
    usage_->setAccessibleName(tr("To use it"));
    usage_->setReadOnly(true);
    usage_box_ = titled({plain_label(usage_->accessibleName(), "strong")}, usage_);
    auto* buttons = new QHBoxLayout;
    export_ = add_button(*buttons, "export", tr("E&xport"), [this] { Q_EMIT document_->requests.export_as_shown(); });
    force_ = add_button(*buttons, "export_anyway", OptionsDocument::label_of("force"), [this] {
        ExportRequest forced = request();
        forced.forces = true;
        Q_EMIT document_->requests.export_run(forced);
    });
    buttons->addStretch();

    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addLayout(make_purposes());
    layout->addLayout(make_form());
    layout->addLayout(row_of({size_, drift_, kept_}));
    layout->addLayout(buttons);
    layout->addWidget(status_);
    layout->addWidget(usage_box_);
    layout->addStretch(1);

    connect(&document.requests, &Requests::export_as_shown, this, [this] {
        follow_choice(); // The name that it proposed may have been taken since.
        Q_EMIT document_->requests.export_run(request());
    });
    follow_format();
    document.checkpoints.watch(this, &ExportPage::show_sources);
    document.run.watch(this, &ExportPage::follow_choice);
    document.can.watch(this, &ExportPage::show_state);
    document.statuses.watch(this, &ExportPage::show_state);
    document.export_outlook.watch(this, &ExportPage::show_figures);
    document.exported.watch(this, &ExportPage::show_figures);
}

QLayout* ExportPage::make_purposes() {
    const std::array<std::array<QString, 3>, 3> purposes{
        {{"gguf", tr("For Ollama"), tr("One GGUF file with its Modelfile. LM Studio and llama.cpp read it too.")},
         {"hf", tr("For transformers"), tr("A folder with the whole model, its tokenizer and its template.")},
         {"peft", tr("Adapter"), tr("Only what LoRA has learned, for PEFT. It is small, and needs its base.")}}};
    auto* row = new QHBoxLayout;
    for (const auto& [format, title, meaning] : purposes) {
        QPushButton* card = add_button(*row, "export_for_" + format, {}, [this, chosen = format] {
            format_->setCurrentIndex(format_->findData(chosen));
        });
        card->setCheckable(true);
        card->setAccessibleName(title);
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        card->setFixedHeight(4 * fontMetrics().height() + space::wide + space::usual);
        auto* words = new QVBoxLayout(card);
        for (QLabel* label : {plain_label(title, "strong"), plain_label(meaning, "note")}) {
            label->setAttribute(Qt::WA_TransparentForMouseEvents);
            words->addWidget(label);
        }
        words->addStretch();
        purposes_->addButton(card);
    }
    purposes_->setExclusive(false); // The other formats have no card.
    connect(purposes_, &QButtonGroup::buttonClicked, this, &ExportPage::show_state);
    return row;
}

QLayout* ExportPage::make_form() {
    format_->setObjectName("export_format");
    format_->addItem(tr("GGUF, for llama.cpp and Ollama"), "gguf");
    format_->addItem(tr("Whole model, for transformers"), "hf");
    format_->addItem(tr("Adapter, for PEFT"), "peft");
    format_->addItem(tr("GGUF adapter"), "gguf-adapter");
    format_->addItem(tr("Core ML package"), "coreml");
    dtype_->setObjectName("export_dtype");
    source_->setObjectName("export_from");
    path_->setObjectName("export_to");
    path_->setAccessibleName(OptionsDocument::label_of("to"));
    connect(format_, &QComboBox::currentIndexChanged, this, &ExportPage::follow_format);
    connect(dtype_, &QComboBox::activated, this, &ExportPage::follow_choice);
    connect(source_, &QComboBox::activated, this, &ExportPage::follow_choice);
    auto* place = new QHBoxLayout;
    place->addWidget(path_, 1);
    add_button(*place, "export_browse", tr("Browse…"), [this] { browse(); });

    auto* form = new QFormLayout;
    form->setContentsMargins(0, space::usual, 0, space::usual);
    form->addRow(tr("Format"), format_);
    form->addRow(OptionsDocument::label_of("dtype"), dtype_);
    form->addRow(tr("From"), source_);
    form->addRow(path_->accessibleName(), place);
    return form;
}

void ExportPage::browse() {
    const QString path = request().is_gguf()
                             ? QFileDialog::getSaveFileName(this, tr("Name a new file"), path_->text(), "GGUF (*.gguf)")
                             : QFileDialog::getExistingDirectory(this, tr("Choose an empty folder"));
    if (!path.isEmpty()) {
        path_->setText(path);
    }
}

ExportRequest ExportPage::request() const {
    const QString path = path_->text().trimmed();
    return {.format = format_->currentData().toString().toStdString(),
            .dtype = dtype_->currentData().toString().toStdString(),
            .checkpoint = source_->currentData().toString().toStdString(),
            .to = typed_path(path.isEmpty() ? free_name() : path)};
}

/// In exports/, beside runs/.
QString ExportPage::free_name() const {
    const RunOptions& run = document_->run->options;
    const QString format = format_->currentData().toString();
    const auto stem_of = [](const std::string& name) {
        return Words::short_name(name).remove(QRegularExpression(R"((\.[a-z]+)+$)"));
    };
    const QString stem = "exports/" + plain_name(stem_of(run.model) + '-' + stem_of(run.data)) +
                         (format == "peft" || format == "gguf-adapter" ? "-adapter" : "");
    const QString extension = format.startsWith("gguf") ? ".gguf" : (format == "coreml" ? ".mlpackage" : "");
    QString name = stem + extension;
    for (int number = 2; QFileInfo::exists(name); ++number) {
        name = QStringLiteral("%1-%2%3").arg(stem).arg(number).arg(extension);
    }
    return name;
}

void ExportPage::follow_format() {
    dtype_->clear();
    for (const std::string& name : request().dtypes()) {
        dtype_->addItem(qt(name), qt(name));
    }
    if (request().format == "gguf") {
        dtype_->addItem(tr("As in the Precision panel"), QString());
    }
    follow_choice();
}

void ExportPage::follow_choice() {
    const bool has_result = document_->run->has_result;
    if (path_->text() == proposed_path_) {
        path_->setText(proposed_path_ = has_result ? free_name() : QString());
    }
    if (has_result && isVisible()) {
        Q_EMIT document_->requests.foresee_export(request());
    }
    show_state();
    show_figures();
}

void ExportPage::showEvent(QShowEvent* /*event*/) {
    if (const PlanReport& report = document_->outlook->report;
        report.plan && !report.options.seq && request().is_gguf()) {
        format_->setCurrentIndex(format_->findData("hf")); // GGUF has no form for a network.
    }
    follow_choice();
}

void ExportPage::show_sources() {
    source_->clear();
    source_->addItem(tr("The run's result"), QString());
    for (const Checkpoint& checkpoint : *document_->checkpoints) {
        source_->addItem(tr("The checkpoint of step %1").arg(checkpoint.step()), QString::number(checkpoint.step()));
    }
}

void ExportPage::show_state() {
    const ShownRun& run = *document_->run;
    const Status status = document_->status_of(Activity::Exporting);
    heading_->setText(run.has_result || !document_->checkpoints->empty() ? tr("Where will it run?")
                      : document_->can->is_training()                    ? tr("The run is still training")
                                                                         : tr("Train a model first"));
    for (QAbstractButton* card : purposes_->buttons()) {
        card->setChecked(card->objectName() == "export_for_" + format_->currentData().toString());
    }
    purposes_->buttons().back()->setEnabled(run.options.lora.has_value());
    export_->setEnabled(document_->can->use_run);
    force_->setVisible(status.is_error && status.text.contains(force_->text()));
    set_role(*status_, status.is_error ? "error" : "");
    show_text(*status_, status.is_error || document_->can->running || is_exported() ? status.text : QString());
}

bool ExportPage::is_exported() const {
    const std::optional<Exported>& done = *document_->exported;
    const ExportRequest wanted = request();
    return done && done->request.format == wanted.format && done->request.dtype == wanted.dtype &&
           done->request.checkpoint == wanted.checkpoint &&
           (!done->request.policy || load_policy(*done->request.policy) == document_->policy.policy());
}

void ExportPage::show_figures() {
    const std::optional<Exported> done = is_exported() ? *document_->exported : std::nullopt;
    const std::optional<ExportOutlook> outlook = document_->run->has_result ? *document_->export_outlook : std::nullopt;
    if (done) {
        size_->set_figure(qt(format_bytes(done->bytes)));
        drift_->set_figure(done->drift ? Words::percent(*done->drift < 1e-6 ? 0 : *done->drift) : QString());
    } else {
        size_->set_figure(outlook ? Words::predicted(qt(format_bytes(outlook->bytes))) : QString());
        drift_->set_figure(outlook ? Words::predicted(Words::percent(outlook->drift)) : QString());
    }
    kept_->set_figure(done && done->kept ? QString::number(100 * *done->kept, 'f', 0) + '%' : QString());
    usage_->setText(done ? how_to_use(done->request) : QString());
    usage_->setCursorPosition(0);
    usage_box_->setHidden(usage_->text().isEmpty());
}

QString ExportPage::how_to_use(const ExportRequest& request) {
    const fs::path path = request.to;
    if (request.is_gguf()) {
        return QStringLiteral("ollama create %1 -f %2 && ollama run %1")
            .arg(plain_name(qt(path.stem().string())),
                 quoted(qt(fs::path(path).replace_extension(".Modelfile").string())));
    }
    const QString python = request.format == "hf" ? "AutoModelForCausalLM.from_pretrained(\"%1\")"
                                                  : "AutoPeftModelForCausalLM.from_pretrained(\"%1\")";
    const bool is_for_python = request.format != "coreml" && !path_exists(path / "graph.json");
    return is_for_python ? python.arg(qt(request.to).replace('\\', R"(\\)").replace('"', R"(\")")) : QString();
}

} // namespace vernier::views
