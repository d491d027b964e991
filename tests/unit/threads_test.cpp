// However the CPU cuts a node into tasks, each bit of its result is the same.

#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/core/random.h"
#include "engine/ops/add.h"
#include "engine/ops/attention.h"
#include "engine/ops/matmul.h"
#include "engine/passes/autodiff.h"
#include "tests/support/rig.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

struct Outcome {
    std::vector<double> values;
    PlanPtr plan;
};

Outcome run_on(Index threads, const Graph& graph, DType dtype) {
    const std::unique_ptr<Device> device = find_backend("cpu").open({.threads = threads});
    Outcome outcome{.plan =
                        compile(graph, device->target(),
                                {.policy = Policy{.defaults = uniform_choices(dtype, dtype)}, .checks_memory = true})};
    Memory memory(*device, {outcome.plan});
    Executable executable(outcome.plan, memory);
    for (const ValueId id : outcome.plan->graph.sources(Role::Input)) {
        std::vector<double> values(outcome.plan->graph[id].type.shape.elements());
        std::ranges::generate(
            values, [key = RandomKey(index_of(id)), i = Index{0}]() mutable { return key.uniform(i++) - 0.5; });
        write_doubles(executable, id, values);
    }
    executable.run();
    for (const Output& output : outcome.plan->graph.outputs()) {
        std::ranges::copy(read_doubles(executable, output.value), std::back_inserter(outcome.values));
    }
    return outcome;
}

/// With the gradients of all its inputs.
Graph graph_of(const std::vector<Shape>& shapes, const std::function<Tensor(const Tensors&)>& build) {
    Builder builder;
    Tensors inputs;
    for (const Shape& shape : shapes) {
        inputs.push_back(builder.input(std::to_string(inputs.size()), {DType::F32, shape}));
    }
    const Tensor result = build(inputs);
    builder.output("result", result);
    for (const auto& gradient : differentiate(builder, {{result, builder.input("seed", result.type())}}, inputs)) {
        builder.output(fmt::format("gradient {}", builder.graph().outputs().size()), gradient.value_or(result));
    }
    return builder.finish();
}

bool is_the_same_on_any_threads(const Graph& graph) {
    return std::ranges::all_of(std::array{DType::F32, DType::BF16}, [&](DType dtype) {
        const std::vector<double> alone = run_on(1, graph, dtype).values;
        return alone == run_on(3, graph, dtype).values && alone == run_on(32, graph, dtype).values;
    });
}

Index count_of(std::string_view op, const Plan& plan) {
    return std::ranges::count(plan.graph.nodes(), op, [](const Node& node) { return node.op->name(); });
}

PlanPtr plan_of(const std::string& model, const std::map<std::string, std::string>& flags,
                std::string policy = "fp32") {
    Monitor quiet;
    RunOptions options = options_for(model, flags);
    apply_flags(options, {{"policy", std::move(policy)}});
    return prepare(open_workload(options, quiet, {.trains = true}), {Purpose::Train}, quiet).report.plan;
}

} // namespace

class ThreadsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_sum_of_products_whose_operands_are_packed_once_or_by_each_task() {
        QVERIFY(
            is_the_same_on_any_threads(graph_of({{203, 1100}, {450, 1100}, {203, 7}, {450, 7}}, [](const Tensors& x) {
                return ops::add(ops::matmul(x[0], x[1], {.b = true}), ops::matmul(x[2], x[3], {.b = true}));
            })));
    }

    void a_product_too_deep_to_pack_at_once() {
        QVERIFY(is_the_same_on_any_threads(graph_of(
            {{33001, 40}, {33001, 130}}, [](const Tensors& x) { return ops::matmul(x[0], x[1], {.a = true}); })));
    }

    void attention_by_whole_heads_or_by_blocks() {
        for (const Index window : {0, 70}) {
            const Shape kv{1, 333, 1, 24};
            QVERIFY(is_the_same_on_any_threads(graph_of({{1, 333, 2, 24}, kv, kv}, [=](const Tensors& x) {
                return ops::attention(x[0], x[1], x[2], {0.3, window});
            })));
        }
    }

    void a_step_has_no_pass_that_only_copies_or_adds() {
        for (const PlanPtr& plan : {plan_of("gpt2", {{"dropout", "0"}}), plan_of("llama-sharded", {{"lora", "4"}})}) {
            QCOMPARE(count_of("split", *plan) + count_of("concat", *plan), 0);
            QVERIFY(count_of("add", *plan) <= 1); // GPT-2's, of its two embeddings.
            QCOMPARE(plan->sweeps.size(), 2);     // The gradients' norm, and the update.
        }
    }

    void products_are_joined_only_where_the_policy_treats_them_alike() {
        const PlanPtr plan = plan_of("llama-sharded", {}, R"({"version": 1, "defaults": {"matmul_input": "bf16"},
                                                     "rules": [{"module": "k_proj", "matmul_input": "fp16"}]})");
        QVERIFY(count_of("joint_matmul", *plan) > 0);
        for (const Node& node : plan->graph.nodes()) {
            const auto is_key_weight = [&](ValueId id) { return plan->graph[id].name.ends_with("k_proj.weight"); };
            if (!node.op->product_operands().empty() && std::ranges::any_of(node.inputs, is_key_weight)) {
                QCOMPARE(node.arithmetic.input, DType::F16);
            }
        }
    }
};

QTEST_APPLESS_MAIN(ThreadsTest)
#include "threads_test.moc"
