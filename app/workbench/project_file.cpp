#include "app/workbench/project_file.h"

#include "app/workbench/session.h"
#include "engine/options/project.h"
#include "views/qt_string.h"

#include <QFileDialog>
#include <QMessageBox>

namespace vernier::workbench {

ProjectFile::ProjectFile(Session& session, QWidget& window) : session_(&session), window_(&window), saved_(present()) {
    connect(session_, &Session::options_recorded, this, [this](RunOptions options) {
        if (path_.isEmpty()) {
            options.model.clear();
            saved_ = std::move(options);
            Q_EMIT changed();
        }
    });
}

std::optional<RunOptions> ProjectFile::present() const {
    try {
        RunOptions options = session_->options();
        options.model = path_.isEmpty() ? "" : options.model;
        return options;
    } catch (const Error& /*is_shown_elsewhere*/) {
        return std::nullopt;
    }
}

bool ProjectFile::is_modified() const {
    const std::optional<RunOptions> now = present();
    return now != saved_ && (!path_.isEmpty() || now != RunOptions{});
}

void ProjectFile::mark_saved() {
    saved_ = present();
    Q_EMIT changed();
}

void ProjectFile::open(const QString& path) {
    session_->open_options(load_project(path.toStdString()));
    path_ = QFileInfo(path).absoluteFilePath();
    mark_saved();
}

void ProjectFile::close() {
    path_.clear();
    mark_saved();
}

bool ProjectFile::save() {
    return path_.isEmpty() ? save_as() : save_to(path_);
}

bool ProjectFile::save_as() {
    QFileDialog dialog(window_, tr("Save the project"), path_, tr("Vernier projects (*.vernier)"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("vernier");
    if (path_.isEmpty()) {
        dialog.selectFile("project.vernier");
    }
    return dialog.exec() == QDialog::Accepted && save_to(dialog.selectedFiles().front());
}

bool ProjectFile::save_to(const QString& path) {
    try {
        save_project(path.toStdString(), session_->options());
    } catch (const std::exception& exception) {
        Q_EMIT failed(views::qt(explain(exception).message));
        return false;
    }
    if (session_->has_demo()) {
        Q_EMIT failed(tr("It is saved, but the demo's model and data will go with this window. `vernier demo --out "
                         "FOLDER` makes ones that stay."));
    }
    session_->keep_options();
    path_ = QFileInfo(path).absoluteFilePath();
    mark_saved();
    return true;
}

bool ProjectFile::confirm_discard() {
    if (!is_modified()) {
        return true;
    }
    QMessageBox box(QMessageBox::Warning, tr("Unsaved changes"),
                    path_.isEmpty() ? tr("The options or the policy have been changed. Save them as a project?")
                                    : tr("%1 has been changed. Save it?").arg(QFileInfo(path_).fileName()),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

} // namespace vernier::workbench
