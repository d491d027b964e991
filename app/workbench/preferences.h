#pragma once

#include <QSettings>

#include <optional>

namespace vernier::workbench {

/// What the workbench remembers from one day to the next.
class Preferences {
public:
    /// Those of this user, in ~/.config/vernier/workbench.ini.
    static QString usual_file();

    /// With no file, nothing outlasts this.
    explicit Preferences(const QString& file = {});

    [[nodiscard]] QVariant get(const QString& key, const QVariant& otherwise = {}) const;
    void set(const QString& key, const QVariant& value);

    /// The latest first.
    [[nodiscard]] QStringList recent() const { return get("recent").toStringList(); }
    void add_recent(const QString& name);

private:
    std::optional<QSettings> file_;
    QVariantMap unsaved_;
};

} // namespace vernier::workbench
