#include "views/model/model_page.h"

#include "engine/core/units.h"
#include "views/model/model_cards.h"
#include "views/model/run_list.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"
#include "views/words.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>

namespace vernier::views {

ModelPage::ModelPage(Document& document, const std::vector<Demo>& demos)
    : document_(&document), location_(new QLineEdit), open_model_(named_label("open_model")) {
    auto* open_row = new QHBoxLayout;
    open_row->addWidget(open_model_, 1);
    download_ = add_button(*open_row, "download", tr("Download the weights now"),
                           [this] { Q_EMIT document_->requests.download(); });
    download_->setToolTip(tr("Otherwise the first run or chat downloads them"));
    QWidget* runs = titled({plain_label(tr("Your runs"), "strong")}, new RunList(document));

    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(plain_label(tr("Fine-tune a language model on this machine"), "heading"));
    layout->addWidget(
        plain_label(tr("Choose a model to start from, give it your examples, train, and export the result "
                       "for Ollama or transformers."),
                    "note"));
    layout->addLayout(make_location_row());
    layout->addLayout(open_row);
    layout->addWidget(new ModelCards(document), 1);
    layout->addWidget(runs, 1);
    layout->addLayout(make_demos(demos));

    document.runs.watch(this, [this, runs] { runs->setHidden(document_->runs->empty()); });
    document.model.watch(this, [this] { location_->setText(qt(*document_->model)); });
    document.outlook.watch(this, &ModelPage::show_open_model);
    document.can.watch(this, &ModelPage::show_open_model);
    document.statuses.watch(this, &ModelPage::show_open_model);
}

QLayout* ModelPage::make_location_row() {
    location_->setObjectName("location");
    location_->setAccessibleName(tr("Model, run or project"));
    location_->setPlaceholderText(tr("A hub name like Qwen/Qwen3-0.6B, or the path of a model, a run or a project"));
    location_->setAcceptDrops(false); // The window takes them.
    connect(location_, &QLineEdit::returnPressed, this, [this] { open(location_->text()); });
    auto* row = new QHBoxLayout;
    row->addWidget(location_, 1);
    add_button(*row, "open_typed", tr("Open"), [this] { open(location_->text()); });
    add_button(*row, "browse_folder", tr("A folder…"), [this] { ask_for_folder(); });
    add_button(*row, "browse_file", tr("A GGUF file…"), [this] { ask_for_file(); });
    return row;
}

QLayout* ModelPage::make_demos(const std::vector<Demo>& demos) {
    const std::map<std::string_view, QString> descriptions{
        {"sort", tr("A two-layer Llama learns to sort twelve digits, in a few seconds.")},
        {"moons", tr("An MLP tells two half circles apart, in a second.")},
        {"seq2seq", tr("An encoder and a decoder learn to reverse twelve digits, in a few seconds.")},
        {"lenet", tr("LeNet-5 learns the clothes of Fashion-MNIST, in about a minute.")},
        {"resnet", tr("A small ResNet learns the same images, in a few minutes.")},
        {"mobilenet", tr("A small MobileNet learns them too, in a few minutes.")}};

    auto* row = new QHBoxLayout;
    QLabel* invitation = plain_label(tr("Or watch a demo, which needs no download:"), "note");
    invitation->setWordWrap(false);
    row->addWidget(invitation);
    for (const Demo& demo : demos) {
        const QString name = qt(demo.name);
        QPushButton* button =
            add_button(*row, "demo_" + name, name, [this, name] { Q_EMIT document_->requests.demo(name); });
        button->setProperty("role", "link");
        button->setToolTip(descriptions.contains(demo.name) ? descriptions.at(demo.name) : qt(demo.description));
        document_->can.watch(button, [this, button] { button->setEnabled(!document_->can->running); });
    }
    row->addStretch();
    return row;
}

void ModelPage::show_open_model() {
    const PlanReport& report = document_->outlook->report;
    const QString facts =
        tr("%1 is open: %2 with %3 parameters.")
            .arg(Words::short_name(*document_->model), qt(report.family), qt(format_count(report.parameters)));
    show_text(*open_model_, report.plan ? facts + ' ' + document_->status_of(Activity::Fetching).text : QString());
    download_->setVisible(document_->outlook->needs_download);
    download_->setEnabled(document_->can->start);
}

void ModelPage::open(const QString& name) {
    if (!name.trimmed().isEmpty()) {
        Q_EMIT document_->requests.open(name);
    }
}

void ModelPage::ask_for_folder() {
    open(QFileDialog::getExistingDirectory(this, tr("Open a model or a run")));
}

void ModelPage::ask_for_file() {
    open(QFileDialog::getOpenFileName(this, tr("Open a file"), {},
                                      tr("Models, projects and calibrations (*.gguf *.vernier *.json)")));
}

void ModelPage::ask_for_name() {
    Q_EMIT document_->requests.page("model");
    location_->setFocus();
    location_->selectAll();
}

void ModelPage::showEvent(QShowEvent* /*event*/) {
    Q_EMIT document_->requests.list_library();
}

} // namespace vernier::views
