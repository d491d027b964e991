#pragma once

#include <QStringList>

namespace vernier::views {

/// "system", "light" and "dark".
QStringList theme_names();
/// Gives the whole application that theme, at once.
void apply_theme(const QString& name);

} // namespace vernier::views
