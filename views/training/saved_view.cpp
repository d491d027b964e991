#include "views/training/saved_view.h"

#include "views/qt_string.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

namespace vernier::views {
namespace {

QString loss_text(std::optional<double> loss) {
    return loss ? QString::number(*loss, 'f', 4) : QString();
}

} // namespace

SavedView::SavedView(QWidget* parent)
    : QWidget(parent),
      table_(read_only_table("checkpoints", tr("Checkpoints"))),
      source_(new Choice),
      format_(new Choice),
      dtype_(new Choice),
      folder_(new QLineEdit) {
    table_->setColumnCount(4);
    table_->setHorizontalHeaderLabels(
        {tr("Step"), tr("Loss (measured)"), tr("Validation loss (measured)"), tr("Note")});
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    connect(table_, &QTableWidget::cellClicked, this, [this](int row) { source_->setCurrentIndex(row + 1); });

    auto* layout = new QHBoxLayout(this);
    layout->addWidget(table_, 1);
    layout->addLayout(make_export_form());
    set_checkpoints({});
}

QLayout* SavedView::make_export_form() {
    source_->setObjectName("export_from");
    format_->setObjectName("export_format");
    format_->addItem(tr("Whole model, for transformers"), "hf");
    format_->addItem(tr("Adapter, for PEFT"), "peft");
    format_->addItem(tr("GGUF, for llama.cpp and Ollama"), "gguf");
    format_->addItem(tr("GGUF adapter"), "gguf-adapter");
    format_->addItem(tr("Core ML package"), "coreml");
    dtype_->setObjectName("export_dtype");
    folder_->setObjectName("export_to");
    folder_->setAccessibleName(tr("Export to"));
    connect(format_, &QComboBox::currentIndexChanged, this, &SavedView::follow_format);
    follow_format();

    auto* buttons = new QHBoxLayout;
    add_button(*buttons, "export_browse", tr("Browse…"), [this] {
        const QString path =
            request().is_gguf()
                ? QFileDialog::getSaveFileName(this, tr("Name a new file"), "model.gguf", "GGUF (*.gguf)")
                : QFileDialog::getExistingDirectory(this, tr("Choose an empty folder"));
        if (!path.isEmpty()) {
            folder_->setText(path);
        }
    });
    export_ = add_button(*buttons, "export", tr("E&xport"), [this] { Q_EMIT export_requested(); });
    auto* form = new QFormLayout;
    form->addRow(tr("Export"), source_);
    form->addRow(tr("As"), format_);
    form->addRow(tr("Dtype"), dtype_);
    form->addRow(tr("To"), folder_);
    form->addRow(buttons);
    return form;
}

void SavedView::follow_format() {
    dtype_->clear();
    for (const std::string& name : request().dtypes()) {
        dtype_->addItem(qt(name), qt(name));
    }
    if (request().format == "gguf") {
        dtype_->addItem(tr("As in the Precision panel"), QString());
    }
    folder_->setPlaceholderText(request().is_gguf() ? tr("a new .gguf file") : tr("a new folder"));
}

void SavedView::set_checkpoints(const std::vector<Checkpoint>& checkpoints) {
    const std::optional<Checkpoint> best = best_of(checkpoints);
    source_->clear();
    source_->addItem(tr("The saved model"), QString());
    table_->setRowCount(0);
    for (const Checkpoint& checkpoint : checkpoints) {
        const TrainResult& result = checkpoint.state.result;
        const QString step = QString::number(checkpoint.step());
        const QStringList cells{step, loss_text(result.loss), loss_text(result.validation_loss),
                                best && best->step() == checkpoint.step() ? tr("the best") : QString()};
        const int row = table_->rowCount();
        table_->insertRow(row);
        for (int column = 0; column < cells.size(); ++column) {
            table_->setItem(row, column, new QTableWidgetItem(cells[column]));
        }
        source_->addItem(tr("The checkpoint of step %1").arg(step), step);
    }
}

void SavedView::set_can_export(bool can) {
    export_->setEnabled(can);
}

ExportRequest SavedView::request() const {
    return {.format = format_->currentData().toString().toStdString(),
            .dtype = dtype_->currentData().toString().toStdString(),
            .checkpoint = source_->currentData().toString().toStdString(),
            .to = typed_path(folder_->text())};
}

} // namespace vernier::views
