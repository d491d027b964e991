#include "app/workbench/preferences.h"

#include <QStandardPaths>

namespace vernier::workbench {
namespace {

constexpr int preferences_version = 1;
constexpr int most_recent = 12;

} // namespace

QString Preferences::usual_file() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/vernier/workbench.ini";
}

/// The file of a later release is left as it is, for that release.
Preferences::Preferences(const QString& file) {
    if (!file.isEmpty() && file_.emplace(file, QSettings::IniFormat).value("version").toInt() > preferences_version) {
        file_.reset();
    }
}

QVariant Preferences::get(const QString& key, const QVariant& otherwise) const {
    return file_ ? file_->value(key, otherwise) : unsaved_.value(key, otherwise);
}

void Preferences::set(const QString& key, const QVariant& value) {
    if (file_) {
        file_->setValue("version", preferences_version);
        file_->setValue(key, value);
    } else {
        unsaved_[key] = value;
    }
}

void Preferences::add_recent(const QString& name) {
    QStringList names = recent();
    names.removeAll(name);
    names.prepend(name);
    set("recent", names.mid(0, most_recent));
}

} // namespace vernier::workbench
