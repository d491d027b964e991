#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/formats/text.h"
#include "engine/nn/kv_cache.h"
#include "engine/ops/add.h"
#include "engine/runtime/transfer.h"
#include "engine/text/tokenizer/detokenizer.h"
#include "engine/tools/generation/token_picker.h"
#include "tests/support/allocations.h"
#include "tests/support/generation_rig.h"
#include "tests/support/support.h"

#include <cmath>
#include <numeric>

using namespace vernier;
using namespace vernier::testing;

namespace {

std::vector<TokenId> ids_of(const JsonView& list) {
    const std::vector<Index> ids = list.integers();
    return {ids.begin(), ids.end()};
}

/// Two layers over one k and v, the second of which reads the first's result. With a `context`, through a cache.
Graph two_layers_that_share(Index tokens, std::optional<Index> context) {
    Builder builder;
    const Tensor q = builder.input("q", {DType::F32, {1, tokens, 2, 4}});
    const Tensor k = builder.input("k", {DType::F32, {1, tokens, 1, 4}});
    const Tensor v = builder.input("v", k.type());
    std::optional<KvCache> cache;
    if (context) {
        cache.emplace(builder.input(port::positions, {DType::I32, {1, tokens}}), 1, *context);
    }
    const auto attend = [&](Tensor queries) {
        const ops::AttentionOptions options{.scale = 0.7, .window = 3, .softcap = 2};
        return cache ? cache->attend(queries, k, v, options) : ops::attention(queries, k, v, options);
    };
    builder.output("out", attend(ops::add(q, attend(q))));
    return builder.finish();
}

/// Runs a graph of two_layers_that_share() over a sequence whose values depend only on their place in it.
std::vector<double> run_in_chunks(const PlanPtr& plan, Device& device, Index chunks) {
    Memory memory(device, {plan});
    Executable executable(plan, memory);
    std::vector<double> outputs;
    for (Index chunk = 0; chunk < chunks; ++chunk) {
        for (const ValueId id : plan->graph.sources(Role::Input)) {
            const Value& input = plan->graph[id];
            std::vector<double> values(input.type.shape.elements());
            for (Index i = 0; i < std::ssize(values); ++i) {
                const Index place = chunk * std::ssize(values) + i;
                values[i] = input.name == port::positions ? static_cast<double>(place)
                            : input.name == port::slots   ? 0
                                                          : RandomKey(0).child(input.name).uniform(place);
            }
            write_doubles(executable, id, values);
        }
        executable.run();
        std::ranges::copy(read_doubles(executable, executable.find("out")), std::back_inserter(outputs));
    }
    return outputs;
}

} // namespace

class GenerationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_decode_step_allocates_nothing() {
        for (const auto& [name, policy] : {std::pair{"gpt2", "fp32"}, {"qwen2-window", "bf16-lean"}}) {
            GenerationRig rig({.model = fixture("models") / name, .threads = 3, .policy = policy, .chunk = 2}, 16);
            const std::vector<TokenId> prompt{1, 2, 3};
            std::span<const float> logits = rig.generator.start(prompt, rig.quiet);
            TokenPicker picker({.temperature = 1, .top_k = 20, .top_p = 0.9}, std::ssize(logits));
            const Index before = allocations;
            for (Index step = 0; step < 12; ++step) {
                logits = rig.generator.append(picker.pick(logits, step));
            }
            const Index during = allocations - before;
            QVERIFY(before > 0);
            QCOMPARE(during, 0);
        }
    }

    void logits_do_not_depend_on_the_threads() {
        const TemporaryFolder folder;
        const fs::path path = folder.path() / "config.json";
        std::vector<TokenId> ids(110);
        std::iota(ids.begin(), ids.end(), 0);
        // One of each layout of weights, and wide enough for their products to be split.
        for (const char* config : {R"({"model_type":"gpt2","vocab_size":901,"n_embd":204,"n_head":3,"n_layer":1})",
                                   R"({"model_type":"llama","vocab_size":901,"hidden_size":204,"intermediate_size":811,
                                       "num_attention_heads":6,"num_key_value_heads":2,"num_hidden_layers":1})"}) {
            write_file(path, config);
            for (const char* policy : {"fp32", "bf16-lean"}) {
                const auto logits = [&](Index threads) {
                    return GenerationRig({.model = path, .threads = threads, .policy = policy}, 110).logits(ids, 103);
                };
                QVERIFY(logits(1) == logits(5));
            }
        }
    }

    void a_layer_can_read_the_ring_of_an_earlier_one() {
        constexpr Index tokens = 20;
        const std::unique_ptr<Device> device = find_backend("cpu", {}).open({});
        const std::vector<double> whole =
            run_in_chunks(compile(two_layers_that_share(tokens, std::nullopt), device->target()), *device, 1);
        for (const Index chunk : {1, 2, 5, 20}) {
            const PlanPtr plan = compile(two_layers_that_share(chunk, tokens), device->target());
            QCOMPARE(plan->graph.sources(Role::Cache).size(), 2);
            const std::vector<double> chunked = run_in_chunks(plan, *device, tokens / chunk);
            // Each is a mean of values below 1, a few dozen roundings of 2^-24 away from them.
            QVERIFY(std::ranges::equal(chunked, whole, [](double a, double b) { return std::abs(a - b) < 0x1p-18; }));
        }
    }

    void tokens_are_drawn_as_often_as_they_should_be() {
        const std::vector<float> logits{std::log(0.1F), std::log(0.4F), std::log(0.2F), std::log(0.3F)};
        const std::vector<std::pair<Sampling, std::vector<double>>> cases{
            {{.temperature = 0}, {0, 1, 0, 0}},
            {{.temperature = 1}, {0.1, 0.4, 0.2, 0.3}},
            {{.temperature = 0.5}, {1 / 30.0, 16 / 30.0, 4 / 30.0, 9 / 30.0}},
            {{.temperature = 1, .top_k = 2}, {0, 4 / 7.0, 0, 3 / 7.0}},
            {{.temperature = 1, .top_p = 0.75}, {0, 4 / 9.0, 2 / 9.0, 3 / 9.0}},
            {{.temperature = 1, .top_k = 3, .top_p = 0.75}, {0, 4 / 7.0, 0, 3 / 7.0}},
            {{.temperature = 1, .top_p = 0}, {0, 1, 0, 0}}};
        constexpr Index draws = 20000;
        for (const auto& [sampling, expected] : cases) {
            TokenPicker picker(sampling, std::ssize(logits));
            std::vector<double> counts(logits.size());
            for (Index step = 0; step < draws; ++step) {
                ++counts[picker.pick(logits, step)];
            }
            for (std::size_t id = 0; id < logits.size(); ++id) {
                const double deviation = std::sqrt(draws * expected[id] * (1 - expected[id]));
                QVERIFY(std::abs(counts[id] - draws * expected[id]) <= 4 * deviation);
            }
        }
    }

    /// By way of tests/fixtures/generate_decodings.py.
    void text_is_that_of_the_tokenizers_library_whole_or_streamed() {
        const JsonDocument styles = JsonDocument::load(fixture("decodings.json"));
        QVERIFY(!styles.root().members().empty());
        for (const auto& [name, style] : styles.root().members()) {
            const Detokenizer detokenizer(style["tokenizer"]);
            for (const JsonView& each : style["cases"].items()) {
                const std::string where = fmt::format("{}: {}", name, each.dump());
                QVERIFY2(detokenizer.decode(ids_of(each["ids"])) == each["text"].text(), where.c_str());
                TextStream stream(detokenizer, {});
                std::string streamed;
                for (const TokenId id : ids_of(each["ids"])) {
                    streamed += stream.add(id);
                    QVERIFY2(!find_invalid_utf8(streamed), where.c_str());
                }
                QVERIFY2(streamed + stream.flush() == each["text"].text(), where.c_str());
            }
        }
    }

    void a_continuation_keeps_its_first_space() {
        const JsonDocument spec(
            R"({"model": {"vocab": {"▁a": 0}}, "decoder": {"type": "Metaspace", "replacement": "▁"}})", "tokenizer");
        const Detokenizer detokenizer(spec.root());
        QCOMPARE(TextStream(detokenizer, {}).add(0), "a");
        QCOMPARE(TextStream(detokenizer, std::vector<TokenId>{0}).add(0), " a");
    }

    void an_unknown_decoder_is_refused_by_name() {
        VERIFY_ERROR("CTC", Detokenizer(JsonDocument(R"({"decoder": {"type": "CTC"}})", "tokenizer").root()));
    }
};

QTEST_APPLESS_MAIN(GenerationTest)
#include "generation_test.moc"
