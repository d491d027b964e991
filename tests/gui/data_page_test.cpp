#include "engine/tools/data_preview.h"
#include "tests/support/support.h"
#include "views/data/bad_row_table.h"
#include "views/data/data_lengths.h"
#include "views/data/data_page.h"
#include "views/data/data_row_table.h"
#include "views/document/document.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>

using namespace vernier;
using namespace vernier::testing;
using namespace vernier::views;

namespace {

std::string tokenizer_of_letters() {
    std::string vocabulary = R"("!": 0)";
    for (int letter = '#'; letter <= 'z'; ++letter) {
        vocabulary += fmt::format(R"(, "\u{:04x}": {})", letter, letter);
    }
    return R"({"model": {"type": "BPE", "merges": [], "vocab": {)" + vocabulary + "}}}";
}

/// A panel, and a model that has a tokenizer.
struct DataDesk {
    TemporaryFolder folder;
    Document document;
    DataPage panel{document};
    RunOptions options{.model = folder.path() / "config.json", .data = folder.path() / "data.csv"};

    explicit DataDesk(const std::string& content) {
        write_file(options.model, R"({"model_type": "gpt2", "vocab_size": 1000})");
        write_file(folder.path() / "chat_template.jinja", "{% for m in messages %}{{ m.content }}!{% endfor %}");
        write_file(folder.path() / "tokenizer.json", tokenizer_of_letters());
        write_file(options.data, content);
        for (QAbstractItemModel* model : panel.findChildren<ValueTable*>()) {
            new QAbstractItemModelTester(model, model);
        }
        panel.show();
    }

    void read() {
        Monitor quiet;
        options.columns = document.options.read().columns;
        options.user = document.options.read().user;
        options.assistant = document.options.read().assistant;
        document.data.set({preview_data(options, quiet)});
    }

    template <class Widget>
    Widget& find(const QString& name = {}) {
        auto* widget = panel.findChild<Widget*>(name);
        ensure(widget != nullptr, "the panel has the widget");
        return *widget;
    }

    void choose(const QString& name, const QString& item) {
        auto& box = find<QComboBox>(name);
        box.setCurrentText(item);
        Q_EMIT box.activated(box.currentIndex());
    }

    QString underlined() {
        QString text;
        for (const QTextLayout::FormatRange& range : find<QTextEdit>().document()->firstBlock().textFormats()) {
            text += range.format.fontUnderline() ? find<QTextEdit>().toPlainText().mid(range.start, range.length) : "";
        }
        return text;
    }
};

double records_in(DataLengths& plot, int plottable) {
    double records = 0;
    for (const QCPBarsData& bar : *qobject_cast<QCPBars*>(plot.plottable(plottable))->data()) {
        records += bar.value;
    }
    return records;
}

} // namespace

class DataPageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void the_selected_row_shows_its_mask_and_markup_stays_text() {
        DataDesk desk("prompt,completion\nfirst,reply\n<b>bold,<i>&amp;\n");
        desk.read();
        QCOMPARE(desk.underlined(), "reply");
        desk.find<QTableView>("data_rows").selectRow(1);
        QCOMPARE(desk.find<QTextEdit>().toPlainText(), "<b>bold<i>&amp;");
        QCOMPARE(desk.underlined(), "<i>&amp;");
        QCOMPARE(desk.find<DataRowTable>().index(1, DataRowTable::Learned).data(Qt::ToolTipRole),
                 "<p>&lt;i&gt;&amp;amp;</p>");
        QVERIFY(!desk.find<QLabel>("data_problem").isVisible());
        desk.document.data.set({});
        QCOMPARE(desk.find<DataRowTable>().rowCount(), 0);
        QCOMPARE(desk.find<QTextEdit>().toPlainText(), "");
    }

    void unknown_columns_are_mapped_by_choosing() {
        DataDesk desk("\"Q, long\",A,system\nwhy,because,\n");
        desk.read();
        QCOMPARE(desk.find<QComboBox>("turn_user").currentText(), "{Q, long}");
        desk.choose("record_shape", "Prompt and completion");
        desk.choose("part_prompt", "Q, long");
        desk.choose("part_system", "(none)");
        QVERIFY(!desk.document.options.is_set("columns") && !desk.find<QComboBox>("part_text").isVisible());
        desk.choose("part_completion", "A");
        QCOMPARE(desk.document.options.text("columns"), "system=,prompt=Q, long,completion=A");
        desk.read();
        QCOMPARE(desk.underlined(), "because");
        QCOMPARE(desk.find<QComboBox>("part_completion").currentText(), "A");
        QTest::mouseClick(&desk.find<QPushButton>("detect_columns"), Qt::LeftButton);
        QVERIFY(!desk.document.options.is_set("columns"));
    }

    void two_unknown_columns_become_a_question_and_its_answer() {
        DataDesk desk("ticket,team\nlate,post\nlate,post\n");
        desk.read();
        QVERIFY(desk.find<QLabel>("data_heading").text().startsWith("Which column"));
        desk.choose("turn_user", "tic");
        desk.read();
        QVERIFY(desk.options.user == "{ticket}" && desk.options.assistant == "{team}");
        QVERIFY(desk.find<QLabel>("data_findings").text().contains("Rows that repeat another"));
    }

    void bad_rows_are_listed_beside_the_good() {
        DataDesk desk("prompt,completion\na,b\nlonely\nc,d\n");
        desk.read();
        QCOMPARE(desk.find<DataRowTable>().rowCount(), 2);
        QCOMPARE(desk.find<BadRowTable>().index(0, BadRowTable::Line).data(), 3);
        QCOMPARE(desk.find<BadRowTable>().index(0, BadRowTable::Start).data(), "lonely");
        QVERIFY(desk.find<QLabel>("data_problem").isVisible());
        desk.options.skip_bad_rows = true;
        desk.read();
        QVERIFY(!desk.find<QLabel>("data_problem").isVisible() && desk.find<QTableView>("bad_rows").isVisible());
    }

    void the_histogram_parts_at_the_limit() {
        std::string content = "input_ids\n";
        for (std::string ids = "1"; ids.size() < 400; ids += ",1") { // Of each length from 1 to 200.
            content += "\"[" + ids + "]\"\n";
        }
        DataDesk desk(content);
        desk.options.seq = 131;
        desk.read();
        QCOMPARE(records_in(desk.find<DataLengths>(), 0), 131);
        QCOMPARE(records_in(desk.find<DataLengths>(), 1), 69);
        QVERIFY(desk.find<QLabel>("data_findings").text().contains("200 would keep all"));
    }
};

QTEST_MAIN(DataPageTest)
#include "data_page_test.moc"
