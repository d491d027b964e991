#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/core/platform.h"
#include "engine/formats/policy_file.h"
#include "engine/ops/activation.h"
#include "engine/ops/add.h"
#include "engine/ops/attention.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/norm.h"
#include "engine/planner/fitting.h"
#include "engine/results/plan_report.h"
#include "engine/tools/plan.h"
#include "engine/train/open_workload.h"
#include "tests/support/rig.h"

#include <ranges>

using namespace vernier;
using namespace vernier::testing;

namespace {

/// A graph of ops drawn at random, each on tensors drawn from those before it.
class RandomModel {
public:
    explicit RandomModel(Index seed)
        : key_(seed),
          shape_{1 + draw(3), 2 + draw(20), 4 * (1 + draw(6))},
          dropout_key_(builder_.input("key", ops::random_key_type())),
          pool_{parameter(shape_)} {
        for (Index count = 4 + draw(30); count > 0; --count) {
            pool_.push_back(random_op());
        }
        const Tensor logits =
            ops::matmul(ops::add(pool_.back(), pick()), parameter({11, shape_.columns()}), {.b = true});
        builder_.output(port::loss,
                        ops::cross_entropy(logits, builder_.input("targets", {DType::I32, shape_.without_last()})));
    }

    [[nodiscard]] Graph finish() { return builder_.finish(); }

private:
    Index draw(Index bound) { return key_.below(bound, draws_++); }
    Tensor parameter(const Shape& shape) {
        return builder_.parameter(fmt::format("p{}", draws_++), {DType::F32, shape});
    }
    /// Mostly the last, so that the graph is deep.
    Tensor pick() { return draw(3) > 0 ? pool_.back() : pool_[draw(std::ssize(pool_))]; }

    Tensor random_op() {
        const Index width = shape_.columns();
        const Tensor x = pick();
        const Tensor y = pick();
        switch (draw(8)) {
        case 0:
            return ops::add(x, y);
        case 1:
            return ops::gate(x, y, ops::Activation::Silu);
        case 2:
            return ops::rms_norm(x, parameter({width}), 1e-3);
        case 3:
            return ops::dropout(x, dropout_key_, {0.2, draws_++});
        case 4: {
            const Tensors parts = ops::split(x, {1, width - 1});
            return ops::concat({parts[1], parts[0]});
        }
        case 5: {
            const Shape heads = shape_.with_columns(2).with_appended(width / 2);
            const Tensor kv = ops::reshape(y, heads);
            return ops::reshape(ops::attention(ops::reshape(x, heads), kv, kv, {0.5, 0, {0.1, draws_++}}, dropout_key_),
                                shape_);
        }
        case 6:
            return ops::activate(ops::matmul(x, parameter({width, width})), ops::Activation::GeluTanh);
        default:
            return ops::add(ops::matmul(x, parameter({width, width})), y);
        }
    }

    RandomKey key_;
    Index draws_ = 0;
    Builder builder_;
    Shape shape_;
    Tensor dropout_key_;
    Tensors pool_;
};

/// The loss and every gradient, from inputs that depend only on their names.
std::map<std::string, std::vector<double>> results_of(const PlanPtr& plan, Device& device) {
    Memory memory(device, {plan});
    Executable executable(plan, memory);
    for (const ValueId id : plan->graph.value_ids()) {
        if (const Value& value = plan->graph[id]; !value.producer) {
            std::vector<double> values(value.type.shape.elements());
            for (Index i = 0; i < std::ssize(values); ++i) {
                const double uniform = RandomKey(0).child(value.name).uniform(i);
                values[i] = is_float(value.type.dtype) ? (uniform - 0.4) / 2 : std::floor(11 * uniform);
            }
            write_doubles(executable, id, values);
        }
    }
    executable.run();
    std::map<std::string, std::vector<double>> results;
    for (const Output& output : plan->graph.outputs()) {
        if (output.name != port::gradient_scale) { // It is NaN for a step that would be skipped.
            results[output.name] = read_doubles(executable, output.value);
        }
    }
    return results;
}

/// Pair by pair, and with nothing of the compiler's own validator.
bool live_slots_overlap(const Plan& plan) {
    for (const Slot& a : plan.slots) {
        for (const Slot& b : std::span(&a + 1, plan.slots.data() + plan.slots.size())) {
            const bool at_once = a.first_step <= b.last_step && b.first_step <= a.last_step;
            if (at_once && a.arena == b.arena &&
                std::max(a.offset, b.offset) < std::min(a.offset + a.bytes, b.offset + b.bytes)) {
                return true;
            }
        }
    }
    return false;
}

Index activations_of(const PlanPtr& plan) {
    return plan->arenas[Arena::Activations].bytes;
}

/// Wide enough in its activations for every saving to matter.
struct Sized {
    Sized() {
        write_file(folder.path() / "config.json", R"({"model_type": "gpt2", "vocab_size": 4000, "n_embd": 32,
                                                      "n_layer": 6, "n_head": 2, "n_positions": 256})");
        write_file(folder.path() / "rows.jsonl",
                   fmt::format("{0}\n{0}\n{0}\n{0}\n",
                               fmt::format(R"({{"input_ids": [{}]}})", fmt::join(std::views::iota(0, 256), ","))));
    }

    [[nodiscard]] RunOptions options(std::optional<Index> budget = {}) const {
        return {.model = folder.path() / "config.json",
                .data = folder.path() / "rows.jsonl",
                .threads = 2,
                .batch = 6,
                .seq = 256,
                .budget = budget};
    }

    [[nodiscard]] PlanReport plan(std::optional<Index> budget = {}) const {
        Monitor quiet;
        return plan_job(options(budget), Purpose::Train, quiet);
    }

    TemporaryFolder folder;
};

} // namespace

class FittingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void reuse_and_recomputation_change_no_bit_of_a_random_graph() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        Index shrunk = 0;
        for (Index seed = 0; seed < 150; ++seed) {
            const Graph graph = RandomModel(seed).finish();
            CompileOptions how{.training = TrainingRecipe{.updates = false},
                               .alignment = Index{8} << (seed % 5),
                               .policy = load_policy(std::array{"fp32", "bf16-mixed", "fp8-mixed"}.at(seed % 3)),
                               .reuses_memory = false};
            const auto expected = results_of(compile(graph, device->target(), how), *device);
            how.reuses_memory = true;
            how.checks_memory = seed % 2 == 0;
            const Index whole = activations_of(compile(graph, device->target(), how));
            for (const Index limit : {whole, whole * 9 / 10, Index{0}}) {
                how.activation_bytes = limit;
                const PlanPtr plan = compile(graph, device->target(), how);
                QVERIFY2(!live_slots_overlap(*plan), std::to_string(seed).c_str());
                QVERIFY2(results_of(plan, *device) == expected, std::to_string(seed).c_str());
                shrunk += limit == 0 && activations_of(plan) < whole ? 1 : 0;
            }
        }
        QVERIFY2(shrunk > 75, std::to_string(shrunk).c_str());
    }

    void a_canary_catches_a_kernel_that_writes_too_far() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        const auto plan_of = [&](Index elements) {
            Builder builder;
            const Tensor x = builder.input("x", {DType::F32, {elements}});
            builder.output("y", ops::add(x, x));
            return compile(builder.finish(), device->target(), {.checks_memory = true});
        };
        const PlanPtr plan = plan_of(16);
        Memory memory(*device, {plan});
        Executable executable(plan, memory);
        executable.run();
        KernelRequest request = executable.request(0);
        request.types = plan_of(17)->graph.signature(plan->graph.nodes()[0]);
        const std::unique_ptr<Kernel> faulty = device->prepare(request);
        VERIFY_ERROR("wrote past add", executable.launch(0, *faulty));
    }

    void a_dead_tensor_is_poisoned() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        Builder builder;
        const Tensor x = builder.input("x", {DType::F32, {1, 4096}});
        const Tensor small = ops::split(x, {1, 4095})[0];
        builder.output("y", ops::add(small, small));
        const PlanPtr plan = compile(builder.finish(), device->target(), {.checks_memory = true});
        Memory memory(*device, {plan});
        Executable executable(plan, memory);
        write_doubles(executable, x.id(), std::vector<double>(4096, 1));
        executable.run();
        QCOMPARE(read_doubles(executable, executable.find("y"))[0], 2.0);
        QVERIFY(std::isnan(read_doubles(executable, x.id()).back()));
    }

    /// The host's buffers come straight from the system, which says how much of them is resident.
    void the_arenas_are_what_is_allocated() {
        const PlanPtr plan = Sized().plan().plan;
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        const Memory memory(*device, {plan});
        const Index before = resident_memory();
        for (const Arena arena : all_arenas) {
            QCOMPARE(memory.view(arena).bytes, plan->arenas[arena].bytes);
            memory.stream().fill(memory.view(arena), std::byte{1});
        }
        memory.stream().wait();
        constexpr Index huge_page = Index{2} << 20;
        QVERIFY(std::abs(resident_memory() - before - plan->total_bytes()) <= huge_page * std::ssize(all_arenas));
    }

    void savings_come_in_their_order_and_always_fit() {
        const Sized model;
        const Index whole = model.plan().process_bytes;
        Monitor quiet;
        const Workload workload = open_workload(model.options(), quiet);

        const Index least =
            fit(Planner(workload, quiet), {Purpose::Train, Purpose::Evaluate}, 1).report.smallest_bytes.value_or(0);
        std::vector<int> stages;
        for (Index i = 40; i >= 0; --i) {
            const Index budget = least + (whole - least) * i / 40;
            const PlanReport report = model.plan(budget);
            QVERIFY(report.process_bytes <= budget);
            const bool recomputes = !Explanation(*report.plan).recomputed.empty();
            stages.push_back(report.has_smaller_micro_batches ? 3
                                                              : (report.plan->loss_rows ? 2 : (recomputes ? 1 : 0)));
        }
        QVERIFY(std::ranges::is_sorted(stages));
        stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
        QCOMPARE(stages, (std::vector{0, 1, 2, 3}));
        VERIFY_ERROR(qPrintable(QString("fits is %1MiB").arg(ceil_div(least, 1 << 20))), model.plan(least - 1));
    }

    void the_cheapest_is_recomputed_first() {
        const Sized model;
        const PlanReport whole = model.plan();
        const PlanReport report = model.plan(whole.process_bytes - activations_of(whole.plan) / 200);
        const Explanation why(*report.plan);
        QVERIFY(!why.recomputed.empty());
        QVERIFY(why.recomputed_share < 0.03);
        QVERIFY(
            std::ranges::none_of(why.recomputed, [](const auto& kind) { return kind.name.ends_with("attention"); }));
    }

    void recomputing_with_dropout_trains_the_same_weights() {
        const Sized model;
        Monitor quiet;
        const Workload workload = open_workload(model.options(), quiet);
        const auto utmost = Planner(workload, quiet).compile({Purpose::Train}, {.activation_bytes = 0});
        Rig saving(model.options(utmost.report.process_bytes));
        const Plan& plan = saving.loaded[0].plan();
        QVERIFY(!plan.loss_rows);
        QVERIFY(std::ranges::any_of(plan.graph.nodes(), [](const Node& node) {
            return node.origin.recomputed && node.op->name() == "dropout";
        }));
        QVERIFY(saving.trained(4) == Rig(model.options()).trained(4));
    }
};

QTEST_APPLESS_MAIN(FittingTest)
#include "fitting_test.moc"

#include <fmt/ranges.h>
