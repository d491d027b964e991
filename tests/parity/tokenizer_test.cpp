#include "engine/io/tokenizer/tokenizer.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

Tokenizer parse(const std::string& model, const std::string& rest = "") {
    Monitor quiet;
    const std::string text = fmt::format(R"({{"model": {{"vocab": {{"a": 0, " ": 1, "a ": 2}}, {}}}{}}})", model, rest);
    return {JsonDocument(text, "tokenizer.json").root(), quiet};
}

} // namespace

/// Against the tokenizers library, by way of tests/fixtures/generate_tokenizers.py.
class TokenizerTest : public QObject {
    Q_OBJECT

    Monitor quiet_;
    JsonDocument expected_ = JsonDocument::load(fixture("tokenizers/expected.json"));

private Q_SLOTS:
    void ids_data() {
        QTest::addColumn<QString>("style");
        for (const auto& [style, ids] : expected_.root()["ids"].members()) {
            QTest::newRow(std::string(style).c_str()) << QString::fromUtf8(QByteArrayView(style));
        }
    }

    void ids() {
        const QFETCH(QString, style);
        const Tokenizer tokenizer = Tokenizer::load(fixture("tokenizers/" + style.toStdString() + ".json"), quiet_);
        const std::vector<JsonView> texts = expected_.root()["texts"].items();
        const std::vector<JsonView> ids = expected_.root()["ids"][style.toStdString()].items();
        for (std::size_t i = 0; i < texts.size(); ++i) {
            QVERIFY2(std::ranges::equal(tokenizer.encode(texts[i].text(), quiet_), ids[i].integers()),
                     texts[i].dump().c_str());
        }
    }

    void a_merge_may_hold_a_space() {
        QCOMPARE(parse(R"("merges": [["a", " "]])").encode("a a", quiet_), (std::vector<TokenId>{2, 0}));
    }

    void what_is_malformed_or_unknown_is_refused_by_name() {
        VERIFY_ERROR("tokenizer.json: model.merges[0]: expected a merge of two", parse(R"("merges": ["a"])"));
        VERIFY_ERROR("needs the token 'aa'", parse(R"("merges": ["a a"])"));
        VERIFY_ERROR("WordPiece", parse(R"("type": "WordPiece")"));
        VERIFY_ERROR("dropout", parse(R"("dropout": 0.1)"));
        VERIFY_ERROR("Precompiled", parse(R"("merges": [])", R"(, "normalizer": {"type": "Precompiled"})"));
        VERIFY_ERROR(
            "pre_tokenizer.pattern: the pattern is malformed",
            parse(R"("merges": [])",
                  R"(, "pre_tokenizer": {"type": "Split", "pattern": {"Regex": "*"}, "behavior": "Isolated"})"));
        VERIFY_ERROR("not UTF-8", parse(R"("merges": [])").encode("\xFF", quiet_));
    }
};

QTEST_APPLESS_MAIN(TokenizerTest)
#include "tokenizer_test.moc"
