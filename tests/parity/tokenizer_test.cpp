#include "engine/text/tokenizer/tokenizer.h"
#include "tests/support/support.h"

#include <random>
#include <thread>

using namespace vernier;
using namespace vernier::testing;

namespace {

Tokenizer parse(const std::string& model, const std::string& rest = "") {
    Monitor quiet;
    const std::string text = fmt::format(R"({{"model": {{"vocab": {{"a": 0, " ": 1, "a ": 2}}, {}}}{}}})", model, rest);
    return {JsonDocument(text, "tokenizer.json").root(), quiet};
}

/// Fragments in a random order, with long runs and with halves of added tokens.
std::string random_text(std::mt19937& random, std::size_t length) {
    const std::vector<std::string> fragments{"the",
                                             " the",
                                             " plan",
                                             "ing",
                                             " ",
                                             "  ",
                                             "\n",
                                             "\r\n",
                                             ".",
                                             "'",
                                             "s",
                                             "'ll",
                                             "12",
                                             "3",
                                             "é",
                                             "e",
                                             "\u0301",
                                             "\u1100",
                                             "\u1161",
                                             "ﬁ",
                                             "x",
                                             "模型",
                                             "🦉",
                                             "-",
                                             "aaaaaaa",
                                             "▁",
                                             "<|end|>",
                                             "of text",
                                             "<|",
                                             "end|>",
                                             "<left>",
                                             "<right>",
                                             "<word>",
                                             std::string(150, ' '),
                                             std::string(100, '7')};
    std::string text;
    while (text.size() < length) {
        text += fragments[random() % fragments.size()];
    }
    return text;
}

/// As a reader of a large file does: each window of bytes is encoded up to its last safe cut.
std::vector<TokenId> encode_in_parts(const Tokenizer& tokenizer, std::string_view text, std::size_t stride,
                                     Index& cuts) {
    std::vector<TokenId> ids(tokenizer.prefix().begin(), tokenizer.prefix().end());
    std::size_t begin = 0;
    for (std::size_t end = stride; end < text.size(); end += stride) {
        if (const std::optional<Index> cut = tokenizer.last_safe_cut(text.substr(begin, end - begin))) {
            tokenizer.encode_part(text.substr(begin, *cut), begin == 0, ids);
            begin += *cut;
            ++cuts;
        }
    }
    tokenizer.encode_part(text.substr(begin), begin == 0, ids);
    ids.insert(ids.end(), tokenizer.suffix().begin(), tokenizer.suffix().end());
    return ids;
}

} // namespace

/// Against the tokenizers library, by way of tests/fixtures/generate_tokenizers.py.
class TokenizerTest : public QObject {
    Q_OBJECT

    Monitor quiet_;
    JsonDocument expected_ = JsonDocument::load(fixture("tokenizers/expected.json"));

    Tokenizer load_style() {
        const QFETCH(QString, style);
        return Tokenizer::load(fixture("tokenizers/" + style.toStdString() + ".json"), quiet_);
    }

private Q_SLOTS:
    void ids_data() {
        QTest::addColumn<QString>("style");
        for (const auto& [style, ids] : expected_.root()["ids"].members()) {
            QTest::newRow(std::string(style).c_str()) << QString::fromUtf8(QByteArrayView(style));
        }
    }

    void ids() {
        const QFETCH(QString, style);
        const Tokenizer tokenizer = load_style();
        const std::vector<JsonView> texts = expected_.root()["texts"].items();
        const std::vector<JsonView> ids = expected_.root()["ids"][style.toStdString()].items();
        for (std::size_t i = 0; i < texts.size(); ++i) {
            QVERIFY2(std::ranges::equal(tokenizer.encode(texts[i].text(), quiet_), ids[i].integers()),
                     texts[i].dump().c_str());
        }
    }

    void parts_give_the_ids_of_the_whole_data() { ids_data(); }

    void parts_give_the_ids_of_the_whole() {
        const Tokenizer tokenizer = load_style();
        std::mt19937 random(1);
        const std::string text = random_text(random, 300000);
        Index cuts = 0;
        QVERIFY(encode_in_parts(tokenizer, text, 101, cuts) == tokenizer.encode(text, quiet_));
        QVERIFY2(cuts > 300, qPrintable(QString::number(cuts)));
    }

    void marks_count_the_ids_that_a_prefix_shares_data() { ids_data(); }

    void marks_count_the_ids_that_a_prefix_shares() {
        const Tokenizer tokenizer = load_style();
        const std::string text = "the plan<|end|> shows naïve 1234<|end|><|end|>\n\nwhere";
        std::vector<TokenId> whole;
        tokenizer.encode_part(text, true, whole);
        std::vector<Index> marks{0, 3, 6, 8, 15, 21, 28, 33, 40, 47, 49, std::ssize(text)};
        std::vector<Index> expected;
        for (const Index mark : marks) {
            std::vector<TokenId> head;
            tokenizer.encode_part(text.substr(0, mark), true, head);
            expected.push_back(std::ranges::mismatch(head, whole).in1 - head.begin());
        }
        QCOMPARE(tokenizer.encode_marked(text, marks), whole);
        QCOMPARE(marks, expected);
    }

    void threads_may_share_a_tokenizer() {
        const Tokenizer tokenizer = Tokenizer::load(fixture("tokenizers/qwen.json"), quiet_);
        std::mt19937 random(2);
        const std::string text = random_text(random, 100000);
        std::vector<std::vector<TokenId>> results(4);
        {
            std::vector<std::jthread> threads;
            threads.reserve(results.size());
            for (std::vector<TokenId>& ids : results) {
                threads.emplace_back([&] { tokenizer.encode_part(text, true, ids); });
            }
        }
        QCOMPARE(std::ranges::count(results, tokenizer.encode(text, quiet_)), std::ssize(results));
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
