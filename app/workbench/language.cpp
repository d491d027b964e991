#include "app/workbench/language.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QLocale>
#include <QTranslator>

namespace vernier::workbench {
namespace {

/// The first of the desktop's languages that there is a translation for.
QString desktops_language() {
    for (const QString& tag : QLocale::system().uiLanguages()) {
        const QLocale locale(tag);
        if (locale.language() == QLocale::English || locale.language() == QLocale::German) {
            return locale.name().left(2);
        }
        if (locale.language() == QLocale::Chinese && locale.script() == QLocale::SimplifiedChineseScript) {
            return "zh_CN";
        }
    }
    return "en";
}

} // namespace

QStringList language_names() {
    return {"system", "en", "de", "zh_CN"};
}

void apply_language(const QString& name) {
    const QString language = language_names().indexOf(name) > 0 ? name : desktops_language();
    qDeleteAll(qApp->findChildren<QTranslator*>());
    for (const QString& file : {":/translations/vernier_" + language,
                                QLibraryInfo::path(QLibraryInfo::TranslationsPath) + "/qtbase_" + language}) {
        if (auto* translator = new QTranslator(qApp); translator->load(file)) {
            QCoreApplication::installTranslator(translator);
        }
    }
    // The engine writes its numbers with a decimal point, and two ways side by side would be misread.
    QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates));
}

} // namespace vernier::workbench
