#include "engine/core/random.h"
#include "engine/tools/plan.h"
#include "engine/train/open_workload.h"
#include "tests/support/support.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include <vernier/blocks.h>
#include <vernier/train.h>

using namespace vernier;
using namespace vernier::testing;
using nn::Net;

namespace {

/// Draws one number after another.
struct Dice {
    RandomKey key;
    Index thrown = 0;

    Index between(Index least, Index most) { return least + key.below(most - least + 1, thrown++); }

    std::vector<Index> row(Index least_axes) {
        std::vector<Index> sizes(between(least_axes, 3));
        std::ranges::generate(sizes, [&] { return between(2, 9); });
        return sizes;
    }

    /// A row that broadcasts to this one.
    std::vector<Index> part_of(const std::vector<Index>& whole) {
        std::vector<Index> part(whole.begin() + between(0, std::ssize(whole)), whole.end());
        std::ranges::transform(part, part.begin(), [&](Index size) { return between(0, 2) == 0 ? 1 : size; });
        return part;
    }
};

std::string text_of(const std::vector<Index>& row) {
    return fmt::format("{}", fmt::join(row, ", "));
}

Index product_of(const std::vector<Index>& row) {
    return std::reduce(row.begin(), row.end(), Index{1}, std::multiplies{});
}

std::string ops_of(const Net& net) {
    const TemporaryFolder folder;
    net.save(folder.path() / "graph.json");
    Monitor quiet;
    const PlanReport report =
        plan_job({.model = folder.path() / "graph.json", .device = "cpu"}, Purpose::Generate, quiet);
    std::vector<std::string_view> names;
    for (const Node& node : report.plan->graph.nodes()) {
        names.insert(names.end(), node.op->is_view() ? 0 : 1, node.op->name());
    }
    return fmt::format("{}", fmt::join(names, " "));
}

constexpr Index seeds = 300;

} // namespace

class NetworkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void any_chain_of_layers_is_sized_from_its_two_ends() {
        for (Index seed = 0; seed < seeds; ++seed) {
            Dice dice{RandomKey(seed)};
            const Net net;
            std::vector<Index> row = dice.row(1);
            nn::Tensor x = net.input("x", text_of(row));
            Index parameters = 0;
            const auto add_layer = [&](const std::string& name, bool gives_width) {
                const Index before = product_of(std::exchange(row, dice.row(1)));
                parameters += (before + 1) * product_of(row);
                x = nn::linear(name, x, gives_width ? text_of(row) : "...");
                x = dice.between(0, 1) == 0 ? relu(x) * 2 : x;
            };
            for (Index layer = dice.between(0, 4); layer > 0; --layer) {
                add_layer(fmt::format("hidden{}", layer), true);
                if (dice.between(0, 1) == 0) {
                    x = x + 0.5 * nn::linear(fmt::format("branch{}", layer), x);
                    parameters += (product_of(row) + 1) * product_of(row);
                }
            }
            add_layer("last", false);
            net.minimize(squared_error(x, net.input("target", text_of(row))));
            QCOMPARE(x.shape(), "batch | " + text_of(row));
            QCOMPARE(net.parameter_count(), parameters);
        }
    }

    void each_row_broadcasts_as_in_numpy_in_either_order() {
        for (Index seed = 0; seed < seeds; ++seed) {
            Dice dice{RandomKey(seed)};
            const std::vector<Index> input = dice.row(1);
            const std::vector<Index> output = dice.row(1);
            const Net net;
            const nn::Tensor whole = net.parameter("whole", text_of(input) + " -> " + text_of(output));
            const std::string smaller = text_of(dice.part_of(input));
            const nn::Tensor part = net.parameter("part", smaller + " -> " + text_of(dice.part_of(output)));
            QCOMPARE((whole + part).shape(), whole.shape());
            QCOMPARE((part * whole).shape(), whole.shape());

            std::vector<Index> other = output;
            other[dice.between(0, std::ssize(other) - 1)] += 1;
            VERIFY_ERROR("of other (parameter) is", (whole - net.parameter("other", text_of(other))).shape());
        }
    }

    void a_window_has_as_many_places_as_fit_and_is_found_backwards_too() {
        for (Index seed = 0; seed < seeds; ++seed) {
            Dice dice{RandomKey(seed)};
            const Index size = dice.between(10, 40);
            const Index taps = dice.between(1, 4);
            const Index stride = dice.between(1, 3);
            const Index dilation = dice.between(1, 3);
            const Index padding = dice.between(0, 2);
            Index places = 0;
            Index last_read = 0;
            for (Index start = -padding; start + dilation * (taps - 1) < size + padding; start += stride) {
                ++places;
                last_read = start + dilation * (taps - 1);
            }
            const std::string spec = fmt::format("b | {}*k + {}*t - {} ; k => b | t", dilation, stride, padding);
            const Net forwards;
            QCOMPARE(
                einsum(spec, forwards.input("x", text_of({size})), forwards.parameter("w", text_of({taps}))).shape(),
                fmt::format("batch | {}", places));

            const Net backwards;
            const nn::Tensor x = backwards.input("x", "?");
            like(einsum(spec, x, backwards.parameter("w", text_of({taps}))), backwards.input("y", text_of({places})));
            QCOMPARE(x.shape(), fmt::format("batch | {}", last_read + 1 - padding));
        }
    }

    void the_one_unknown_of_a_reshape_or_a_concatenation_is_found() {
        for (Index seed = 0; seed < seeds; ++seed) {
            Dice dice{RandomKey(seed)};
            const std::vector<Index> row = dice.row(1);
            const Index known = dice.between(1, 9);
            const Index hidden = dice.between(1, 9);
            const Net net;
            const nn::Tensor part = net.input("part", "...");
            const nn::Tensor both = nn::concat({net.input("known", text_of({known}) + ", " + text_of(row)), part}, 1);
            like(reshape(both, "?"), net.input("flat", text_of({(known + hidden) * product_of(row)})));
            QCOMPARE(part.shape(), fmt::format("batch | {}, {}", hidden, text_of(row)));
        }
    }

    void a_conflict_names_both_ops_and_both_axes() {
        const Net net;
        const nn::Tensor x = net.input("x", "8");
        const nn::Tensor a = nn::linear("a", x, 32);
        const nn::Tensor sum = a + nn::linear("b", x, 64);
        VERIFY_ERROR("add_1 (add): two axes that must agree do not: output axis 0 of a.weight (parameter) is 32, but "
                     "output axis 0 of b.weight (parameter) is 64",
                     sum.shape());

        const Net labelled;
        VERIFY_ERROR("height=4, but output axis 0 of y (input) is width=4",
                     (labelled.input("x", "height=4") + labelled.input("y", "width=4")).shape());
        const Net flat;
        VERIFY_ERROR("c.einsum_1 (einsum): it needs 3 axes where the output row of x (input) has 1 axis, [784]",
                     nn::conv2d("c", flat.input("x", "784"), 4).shape());
    }

    void what_cannot_be_known_or_meant_is_refused() {
        const auto x = [](const char* shape) { return Net().input("x", shape); };
        VERIFY_ERROR("nothing determines the output row of a.weight", nn::linear("a", x("4")).shape());
        VERIFY_ERROR("nothing determines the size of output axis 1 of x", x("4, ?").shape());
        VERIFY_ERROR("column 3: expected a comma", x("4 4"));
        VERIFY_ERROR("cannot be laid out as a multiple of 5", reshape(x("4, 3"), "5, ?").shape());
        VERIFY_ERROR("axis of examples cannot be cut", slice(x("4"), 0, 0, 1).shape());
        VERIFY_ERROR("it reads index 4", nn::max_pool(x("3, 3, 1"), 5).shape());
        VERIFY_ERROR("its result has k", einsum("b | i => b | k", x("4")).shape());
        VERIFY_ERROR("it takes integers", one_hot(x("4")).shape());
        VERIFY_ERROR("belongs to another net", x("4") + x("4"));
        VERIFY_ERROR("two tensors are named a.weight", nn::linear("a", nn::linear("a", x("4"), 4), 4));
        VERIFY_ERROR("cannot be named step", Net().parameter("step"));
        VERIFY_ERROR("needs a batch axis of tokens", nn::sinusoidal_positions(x("4")).shape());

        const Net net;
        const nn::Tensor y = net.input("y", "4");
        like(y, net.parameter("w", "... | ..."));
        VERIFY_ERROR("a weight cannot have an axis of examples", y.shape());
    }

    void products_become_gemms_and_elementwise_chains_one_kernel() {
        const auto ops_for = [](const char* shape, nn::Tensor (*build)(const nn::Tensor&)) {
            const Net net;
            net.output("y", build(net.input("x", shape)));
            return ops_of(net);
        };
        QCOMPARE(ops_for("3, 8", [](const nn::Tensor& x) { return relu(nn::linear("a", x, 5)); }), "fused_matmul");
        QCOMPARE(ops_for("3 | 8", [](const nn::Tensor& x) { return einsum("b, s | d ; b, t | d => b, s | t", x, x); }),
                 "batched_matmul");
        QCOMPARE(ops_for("8, 8, 3", [](const nn::Tensor& x) { return nn::conv2d("a", x, 5, {.bias = false}); }),
                 "convolution");
        QCOMPARE(
            ops_for("8", [](const nn::Tensor& x) { return tanh(x * 2 + exp(x)) / relu(x + x.net().parameter("b")); }),
            "map");
    }

    void a_net_prints_as_text_and_as_dot() {
        const Net net;
        net.output("y", nn::linear("a", net.input("x", "t=3 | 4"), 2, {.bias = false}));
        QCOMPARE(net.text(), "x [batch, t=3 | 4] = input()\n"
                             "a.weight [4 -> 2] = parameter(init=\"lecun\", scale=1)\n"
                             "a.einsum_1 [batch, t=3 | 2] = einsum(x, a.weight, reduce=\"sum\", spec=\"... | ..in.. ; "
                             "..in.. -> ..out.. => ... | ..out..\")  # the output y\n");
        QVERIFY(net.dot().find("subgraph \"cluster_a\"") != std::string::npos);
        QVERIFY(net.dot().ends_with("  n0 -> n2;\n  n1 -> n2;\n}\n"));
    }

    void a_graph_of_version_1_opens_and_saves_as_it_was() {
        const TemporaryFolder folder;
        Net::load(fixture("graph-v1.json")).save(folder.path() / "again.json");
        QCOMPARE(read_file(folder.path() / "again.json", 1 << 20), read_file(fixture("graph-v1.json"), 1 << 20));
        write_file(folder.path() / "config.json", "{}");
        VERIFY_ERROR("is no graph file", Net().save(folder.path() / "config.json"));
    }

    void weights_start_as_their_initialisers_say() {
        const Net net;
        const std::map<std::string, std::pair<nn::Init, double>> deviations{
            {"he", {nn::Init::he(), std::sqrt(2.0 / 200)}},
            {"lecun", {nn::Init::lecun(3), 3 / std::sqrt(200.0)}},
            {"xavier", {nn::Init::xavier(), std::sqrt(2.0 / 300)}},
            {"normal", {nn::Init::normal(0.3), 0.3}},
            {"uniform", {nn::Init::uniform(2), 2 / std::sqrt(3.0)}},
            {"constant", {nn::Init::constant(-4), 4}}};
        for (const auto& [name, start] : deviations) {
            net.output(name, matmul(net.parameter(name, "10, 20 -> 100", start.first), net.input(name + "_x", "...")));
        }
        for (const auto& [name, weight] : nn::Model(net).weights()) {
            const std::vector<double> values = weight.values();
            const double found =
                std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / 20'000);
            // Five standard errors of a deviation from 20,000 normal draws.
            QVERIFY2(std::abs(found / deviations.at(name).second - 1) < 5 / std::sqrt(40'000.0), name.c_str());
        }
    }

    void dropout_acts_only_in_training_and_its_gradient_has_its_mask() {
        const Net net;
        const nn::Tensor y = dropout(net.input("x", "4000") * net.parameter("w", "4000", nn::Init::constant(1)), 0.25);
        net.output("y", y);
        net.minimize(y);
        const nn::Arrays ones{{"x", {{1, 4000}, std::vector<double>(4000, 1)}}};
        nn::Model model(net, {{"batch", "1"}});
        QVERIFY(model.predict(ones).at("y") == ones.at("x"));
        const double loss = model.step(ones, 0);
        const auto kept = static_cast<double>(
            std::ranges::count_if(model.gradients().at("w").values(), [](double g) { return g != 0; }));
        QVERIFY(std::abs(kept - 3000) < 5 * std::sqrt(4000 * 0.25 * 0.75));
        QVERIFY(std::abs(loss - kept / 3000) < 4000 * 0x1p-24);
    }

    void arrays_are_restored_only_to_their_own_shape_and_type() {
        const TemporaryFolder folder;
        const std::string file = folder.path() / "arrays.safetensors";
        const nn::Arrays saved{{"a", {{2, 2}, {1, 2.5, -3, 4}, nn::Type::BF16}}, {"b", {{}, {7}, nn::Type::I32}}};
        save(saved, file);
        QVERIFY(nn::load(file) == saved);

        nn::Arrays some{{"b", {{}, {0}, nn::Type::I32}}};
        restore(some, file);
        QVERIFY(some.at("b") == saved.at("b"));
        const nn::Arrays wrong{{"a", {{2, 2}, {0, 0, 0, 0}, nn::Type::BF16}}, {"b", {{}, {0}}}};
        some = wrong;
        VERIFY_ERROR("tensor b is I32 [], and is to restore one of F32 []", restore(some, file));
        QVERIFY(some == wrong);
        some = {{"a", {{4}, {0, 0, 0, 0}, nn::Type::BF16}}};
        VERIFY_ERROR("BF16 [2, 2], and is to restore one of BF16 [4]", restore(some, file));
        VERIFY_ERROR("has 4 elements, and 1 were given", nn::Array({4}, {1}));
    }

    void an_array_prints_as_a_table() {
        std::vector<double> values(24);
        std::iota(values.begin(), values.end(), 0.5);
        QCOMPARE(nn::Array({2, 2, 6}, values).table(4), "fp32[2, 2, 6]\n"
                                                        "     |    0     1  ...     4     5\n"
                                                        "0, 0 |  0.5   1.5  ...   4.5   5.5\n"
                                                        "0, 1 |  6.5   7.5  ...  10.5  11.5\n"
                                                        "1, 0 | 12.5  13.5  ...  16.5  17.5\n"
                                                        "1, 1 | 18.5  19.5  ...  22.5  23.5\n");
    }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "network_test.moc"
