#include "app/workbench/preferences.h"
#include "engine/formats/files.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;
using workbench::Preferences;

class PreferencesTest : public QObject {
    Q_OBJECT

    TemporaryFolder folder_;
    std::string stored_ = read_file(fixture("workbench-v1.ini"), 1 << 20);

    QString file_with(const char* name, const std::string& content) {
        write_file(folder_.path() / name, content);
        return (folder_.path() / name).c_str();
    }

private Q_SLOTS:
    void a_stored_file_of_version_1_opens() {
        const Preferences preferences(file_with("stored.ini", stored_));
        QCOMPARE(preferences.get("theme").toString(), "dark");
        QCOMPARE(preferences.recent(), (QStringList{"runs/a", "openai-community/gpt2"}));
    }

    void a_newer_file_is_neither_read_nor_changed() {
        std::string newer = stored_;
        newer.replace(newer.find("version=1"), std::string_view("version=1").size(), "version=2");
        {
            Preferences preferences(file_with("newer.ini", newer));
            QVERIFY(preferences.recent().isEmpty());
            preferences.set("theme", "light");
            QCOMPARE(preferences.get("theme").toString(), "light");
        }
        QCOMPARE(read_file(folder_.path() / "newer.ini", 1 << 20), newer);
    }
};

QTEST_GUILESS_MAIN(PreferencesTest)
#include "preferences_test.moc"
