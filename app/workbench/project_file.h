#pragma once

#include "engine/options/options.h"

#include <QObject>

class QWidget;

namespace vernier::workbench {

class Session;

/// The project that the session's options belong to, if any, and whether they hold work that is on no disk.
class ProjectFile : public QObject {
    Q_OBJECT

public:
    /// Its dialogs belong to `window`.
    ProjectFile(Session& session, QWidget& window);

    /// Empty while there is none.
    [[nodiscard]] const QString& path() const { return path_; }
    /// Without a project, options that a run has recorded count as saved, and a change of model alone is no change.
    [[nodiscard]] bool is_modified() const;

    /// Throws an Error if it is no sound project.
    void open(const QString& path);
    /// What the session has from now on belongs to no project.
    void close();
    /// These return whether it was saved.
    bool save();
    bool save_as();
    bool save_to(const QString& path);
    /// Whether the options may go: they are not modified, or the user has saved or discarded them.
    [[nodiscard]] bool confirm_discard();

Q_SIGNALS:
    void changed();
    void failed(const QString& message);

private:
    /// The session's options, or none if they are malformed.
    [[nodiscard]] std::optional<RunOptions> present() const;
    void mark_saved();

    Session* session_;
    QWidget* window_;
    QString path_;
    std::optional<RunOptions> saved_;
};

} // namespace vernier::workbench
