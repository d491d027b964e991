#include "engine/text/chat/encoder.h"
#include "tests/support/support.h"

#include <fmt/ranges.h>

#include <set>

using namespace vernier;
using namespace vernier::testing;

namespace {

constexpr const char* closing_template = "{% for m in messages %}{{ m.content }}<|end|>{% endfor %}";

/// A model's folder, whose tokenizer adds <s> (1) and is otherwise Llama 3's in style. <unk> (0) is its stop token.
struct Folder {
    Folder() {
        fs::copy_file(fixture("tokenizers/llama3.json"), folder.path() / "tokenizer.json");
        write("config.json", R"({"eos_token_id": 0})");
    }

    std::string write(const std::string& name, std::string_view content) const {
        write_file(folder.path() / name, content);
        return folder.path() / name;
    }

    [[nodiscard]] Encoder encoder(const ChatOptions& options = {}) {
        Encoder result(files, options, quiet);
        result.prepare_chat(quiet);
        return result;
    }

    Monitor quiet;
    TemporaryFolder folder;
    ModelFiles files{folder.path(), quiet};
};

} // namespace

/// Conversations are checked against transformers in parity/test_chat.py.
class EncoderTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_document_has_one_start_and_one_stop() {
        Folder model;
        const Encoder encoder = model.encoder();
        std::vector<TokenId> expected = encoder.tokenizer().encode("the plan", model.quiet);
        expected.push_back(0);
        for (const char* text : {"the plan", "<s>the plan<unk>"}) {
            QCOMPARE(encoder.document(text).ids, expected);
            QCOMPARE(encoder.document(text).labels, expected);
        }
    }

    void a_prompt_has_the_ids_that_it_has_alone() {
        Folder model;
        const Encoder encoder = model.encoder();
        const std::vector<TokenId> prompt = encoder.tokenizer().encode("th", model.quiet);
        const TokenId e = encoder.tokenizer().find("e").value_or(-1);
        std::vector<TokenId> ids = prompt;
        std::vector<TokenId> labels(prompt.size(), Encoded::no_loss);
        ids.insert(ids.end(), {e, 0});
        labels.insert(labels.end(), {e, 0});
        QCOMPARE(encoder.completion("th", "e").ids, ids);
        QCOMPARE(encoder.completion("th", "e").labels, labels);
    }

    void pieces_are_text() {
        Folder model;
        std::string spec = read_file(fixture("tokenizers/llama3.json"), 1 << 20);
        const std::string_view no_decoder = R"("decoder":null)";
        model.write("tokenizer.json",
                    spec.replace(spec.find(no_decoder), no_decoder.size(), R"("decoder":{"type":"ByteLevel"})"));
        const Encoder encoder = model.encoder();
        QCOMPARE(fmt::to_string(fmt::join(encoder.pieces(encoder.document("the plan\n").ids), "")),
                 "<s>the plan\n<unk>");
    }

    void what_the_source_lacks_is_carried_along() {
        Folder model;
        const std::map<std::string, std::string> plain = model.encoder().companions();
        QVERIFY(!plain.contains("generation_config.json"));
        QVERIFY(plain.at("chat_template.jinja").find("Assistant") != std::string::npos);

        model.write("generation_config.json", R"({"eos_token_id": 0, "top_k": 5})");
        const Encoder encoder = model.encoder({.template_file = model.write("given.jinja", closing_template)});
        QCOMPARE(encoder.companions().at("chat_template.jinja"), closing_template);
        const JsonDocument config(encoder.companions().at("generation_config.json"), "");
        QCOMPARE(config.root()["eos_token_id"].integers(),
                 (std::vector<Index>{0, encoder.tokenizer().find("<|end|>").value_or(-1)}));
        QCOMPARE(config.root()["top_k"].integer(), 5);

        const Companions carried = encoder.companions();
        for (const auto& [name, content] : carried) {
            model.write(name, content);
        }
        const Companions again = model.encoder().companions();
        QCOMPARE(again, (Companions{{"tokenizer_config.json", carried.at("tokenizer_config.json")}}));
    }

    void the_fingerprint_follows_every_input() {
        Folder model;
        std::set<std::string> seen{model.encoder().fingerprint()};
        const auto is_new = [&](const ChatOptions& options = {}) {
            return seen.insert(model.encoder(options).fingerprint()).second;
        };
        QVERIFY(!is_new());
        QVERIFY(is_new({.defaults = {.system = "Obey."}}));
        model.write("chat_template.jinja", closing_template);
        QVERIFY(is_new());
        model.write("tokenizer_config.json", R"({"bos_token": "<s>"})");
        QVERIFY(is_new());
        model.write("tokenizer.json", read_file(fixture("tokenizers/qwen.json"), 1 << 20));
        QVERIFY(is_new());
    }
};

QTEST_APPLESS_MAIN(EncoderTest)
#include "encoder_test.moc"
