#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/compile/validate.h"
#include "engine/core/random.h"
#include "engine/graph/printer.h"
#include "engine/graph/verifier.h"
#include "engine/models/model.h"
#include "engine/models/open_model.h"
#include "engine/ops/activation.h"
#include "engine/ops/add.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/passes/autodiff.h"
#include "engine/passes/simplify.h"
#include "engine/runtime/transfer.h"
#include "tests/support/support.h"

#include <algorithm>

using namespace vernier;
using namespace vernier::testing;

namespace {

std::unique_ptr<Target> cpu() {
    return find_backend("cpu").make_target({.threads = 2});
}

Index count_of(const Graph& graph, std::string_view op) {
    return std::ranges::count_if(graph.nodes(), [&](const Node& node) { return node.op->name() == op; });
}

Graph loss_graph(const DecoderConfig& config, Index tokens) {
    Decoder decoder(config, {Purpose::Train, {2, tokens}});
    const Tensor logits = decoder.logits(decoder.hidden_states());
    return decoder.finish(port::loss, ops::cross_entropy(logits, decoder.targets())).graph;
}

PlanPtr training_plan(const DecoderConfig& config, Index tokens,
                      const CompileOptions& options = {.training = TrainingRecipe{}}) {
    return compile(loss_graph(config, tokens), *cpu(), options);
}

DecoderConfig config_of(const std::string& name) {
    Monitor quiet;
    return language_model(*open_model(fixture("models/" + name), quiet)).config();
}

/// Values that are read many times, viewed, and left to die in any order.
Graph random_graph(RandomKey key) {
    Builder builder;
    const TensorType type{DType::F32, {6, 6}};
    Tensors values{builder.input("a", type), builder.input("b", type)};
    for (Index i = 0; i < 25; ++i) {
        const auto pick = [&](Index which) { return values[key.child(i).below(std::ssize(values), which)]; };
        const Tensors choices{ops::add(pick(0), pick(1)), ops::matmul(pick(0), pick(1)),
                              ops::activate(pick(0), ops::Activation::Silu),
                              ops::reshape(ops::reshape(pick(0), {36}), type.shape)};
        values.push_back(choices[key.below(4, i)]);
    }
    for (Index i = 0; i < 4; ++i) {
        builder.output(std::to_string(i), values[std::ssize(values) - 1 - 3 * i]);
    }
    return builder.finish();
}

/// Runs the ops' references one by one, with no pass and no shared memory.
std::vector<std::vector<double>> interpret(const Graph& graph, const std::vector<std::vector<double>>& inputs) {
    std::vector<std::vector<double>> values = inputs;
    values.resize(graph.values().size(), std::vector<double>(inputs[0].size()));
    for (const Node& node : graph.nodes()) {
        std::vector<double>& result = values[index_of(node.outputs[0])];
        const Signature types = graph.signature(node);
        ReferenceCall call{types, {}, {result}};
        for (const ValueId input : node.inputs) {
            call.inputs.emplace_back(values[index_of(input)]);
        }
        if (node.op->is_view()) {
            result = values[index_of(node.inputs[0])];
        } else {
            node.op->reference(call);
        }
    }
    return values;
}

} // namespace

class CompileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_shape_error_names_module_op_and_operands() {
        Builder builder;
        const Tensor x = builder.input("x", {DType::F32, {2, 3}});
        const ModuleScope scope(builder, "mlp");
        const Tensor weight = builder.parameter("weight", {DType::F32, {4, 5}});
        VERIFY_ERROR("mlp:matmul(x fp32[2, 3], mlp.weight fp32[4, 5]): the inner extents of a x b are 3 and 4",
                     ops::matmul(x, weight));
        VERIFY_ERROR("must be fp32[2, 3]", ops::add(x, builder.input("half", {DType::BF16, {2, 3}})));
    }

    void repeated_and_dead_expressions_go() {
        Builder builder;
        const Tensor x = builder.input("x", {DType::F32, {2, 2}});
        ops::matmul(x, x);
        const Tensor sum = ops::add(ops::activate(x, ops::Activation::Silu), ops::activate(x, ops::Activation::Silu));
        builder.output("y", ops::add(sum, ops::activate(x, ops::Activation::Relu)));
        const Graph graph = simplify(builder.finish());
        QCOMPARE(count_of(graph, "matmul"), 0);
        QCOMPARE(count_of(graph, "activate"), 2);
        QVERIFY(to_string(graph).find("%2: fp32[2, 2] = add(%1, %1)") != std::string::npos);
    }

    void only_needed_gradients_are_kept() {
        Builder builder;
        const TensorType type{DType::F32, {2, 2}};
        const Tensor wanted = builder.input("wanted", type);
        const Tensor unused = builder.input("unused", type);
        const Tensor y = ops::matmul(ops::activate(builder.input("x", type), ops::Activation::Relu), wanted);
        const GradientList gradients = differentiate(builder, {{y, builder.input("dy", type)}}, {wanted, unused});
        QVERIFY(gradients[0] && !gradients[1]);
        builder.output("gradient", gradients[0].value_or(y));
        const Graph graph = simplify(builder.finish());
        QCOMPARE(count_of(graph, "matmul"), 1);
        QCOMPARE(count_of(graph, "activate_backward"), 0);
    }

    void the_verifier_rejects_a_bad_update() {
        Builder builder;
        const Tensor x = builder.input("x", {DType::F32, {2}});
        builder.update(x, ops::add(x, x));
        VERIFY_ERROR("after a test: x is updated, but is no state", verify(builder.graph(), "a test"));
    }

    void an_unsupported_dtype_fails_when_planning() {
        Builder builder;
        const Tensor x = builder.input("x", {DType::F64, {4}});
        builder.output("y", ops::add(x, x));
        VERIFY_ERROR("cpu cannot run add: its add kernel does not take fp64", compile(builder.finish(), *cpu()));
    }

    void neither_logits_nor_attention_weights_are_planned() {
        DecoderConfig config = config_of("qwen3-yarn");
        config.vocabulary_size = 5000;
        constexpr Index tokens = 4096;
        const PlanPtr plan = training_plan(config, tokens);
        for (const Slot& slot : plan->slots) {
            // One head's weights would be twice this, and the logits five times.
            QVERIFY2(slot.bytes < tokens * tokens * Index{sizeof(float)} / 2, plan->name_of(slot).c_str());
        }
        // The tied table's two gradients are summed in the gradients' arena.
        QCOMPARE(count_of(plan->graph, "embedding_accumulate"), 1);
        QCOMPARE(plan->arenas[Arena::Gradients].bytes, plan->arenas[Arena::Weights].bytes);
    }

    void accumulating_needs_no_second_copy_of_a_gradient() {
        DecoderConfig config = config_of("gpt2");
        config.vocabulary_size = 50000;
        const PlanPtr plan = training_plan(config, 2, {.training = TrainingRecipe{.accumulate = true}});
        QVERIFY(plan->arenas[Arena::Activations].bytes < plan->arenas[Arena::Gradients].bytes / 2);
    }

    void every_step_traces_back_to_the_model() {
        const Graph forward = loss_graph(config_of("gpt2"), 9);
        const PlanPtr plan = compile(forward, *cpu(), {.training = TrainingRecipe{}});
        for (const Node& node : plan->graph.nodes()) {
            if (node.origin.phase != Phase::Optimizer) {
                QCOMPARE(node.origin.module, forward.nodes().at(index_of(node.origin.sources.at(0))).origin.module);
            }
        }
    }

    void alignment_is_honoured_or_refused() {
        const PlanPtr plan = training_plan(config_of("gpt2"), 9, {.training = TrainingRecipe{}, .alignment = 4096});
        QVERIFY(std::ranges::all_of(plan->slots, [](const Slot& slot) { return slot.offset % 4096 == 0; }));
        VERIFY_ERROR("power of two", training_plan(config_of("gpt2"), 9, {.alignment = 96}));
    }

    /// The packing stays valid for the lifetimes that the plan claims, so only the replay can see this.
    void the_validator_trusts_no_lifetime() {
        Builder builder;
        const Tensor x = builder.input("x", {DType::F32, {4, 4}});
        const Tensor square = ops::matmul(x, x);
        const Tensor fourth = ops::matmul(square, square);
        builder.output("y", ops::matmul(fourth, x));
        Plan plan = *compile(builder.finish(), *cpu());
        QCOMPARE(find_plan_fault(plan), std::nullopt);

        Slot& input = plan.slots[plan.slot_of_value[index_of(x.id())]];
        input.last_step = 0;
        plan.slots[plan.slot_of_value[index_of(fourth.id())]].offset = input.offset;
        QCOMPARE(find_plan_fault(plan), "at step 2, memory does not hold x");
    }

    void random_graphs_survive_fusion_scheduling_and_reuse() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({.threads = 2});
        std::vector<std::vector<double>> inputs(2);
        for (Index i = 0; i < 72; ++i) {
            inputs[i % 2].push_back(static_cast<float>(0.2 * RandomKey(1).uniform(i)));
        }
        for (Index seed = 0; seed < 200; ++seed) {
            const Graph graph = random_graph(RandomKey(seed));
            const PlanPtr plan = compile(graph, device->target());
            Memory memory(*device, {plan});
            Executable executable(plan, memory);
            write_doubles(executable, executable.find("a"), inputs[0]);
            write_doubles(executable, executable.find("b"), inputs[1]);
            executable.run();
            const std::vector<std::vector<double>> expected = interpret(graph, inputs);
            for (const Output& output : graph.outputs()) {
                // All values are positive, so nothing cancels: an error of 1e-4 takes 1,700 roundings of one sign.
                const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-4 * b; };
                QVERIFY2(std::ranges::equal(read_doubles(executable, executable.find(output.name)),
                                            expected[index_of(output.value)], close),
                         to_string(plan->graph).c_str());
            }
        }
    }
};

QTEST_APPLESS_MAIN(CompileTest)
#include "compile_test.moc"
