#pragma once

#include <QStringList>

namespace vernier::workbench {

/// "system", "en", "de" and "zh_CN".
QStringList language_names();
/// Installs the translations, which apply to the widgets that are made from now on.
void apply_language(const QString& name);

} // namespace vernier::workbench
