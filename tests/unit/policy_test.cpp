#include "engine/formats/policy_file.h"
#include "engine/precision/ladder.h"
#include "engine/precision/resolver.h"
#include "engine/train/open_workload.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

Policy policy_of(const std::string& members) {
    return parse_policy(fmt::format(R"({{"version": 1, {}}})", members));
}

PlanPtr plan_under(const Policy& policy, const std::string& model = "gpt2") {
    Monitor quiet;
    const Workload workload = open_workload({.model = fixture("models/" + model)}, quiet);
    return Planner(workload, quiet).with_policy(policy).compile({Purpose::Train}).report.plan;
}

/// "bf16: the default"
std::string decision_for(const Plan& plan, const std::string& name, std::optional<Aspect> aspect = {}) {
    for (const Decision& each : plan.decisions.all) {
        if (each.site.name == name && aspect.value_or(each.site.aspect) == each.site.aspect) {
            return fmt::format("{}: {}", each.type_name(), each.reason);
        }
    }
    return "absent";
}

} // namespace

class PolicyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_malformed_policy_names_the_rule_and_key_data() {
        QTest::addColumn<QString>("members");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* members, const char* message) { QTest::newRow(members) << members << message; };
        row(R"("rules": [{"parameters": "bf16"}, {"activations": "fp4"}])",
            "rules[1].activations: expected one of fp32, bf16");
        row(R"("rules": [{"modul": "mlp", "parameters": "bf16"}])", "rules[0].modul: there is no such key");
        row(R"("rules": [{"module": "mlp"}])", "rules[0]: the rule chooses no type");
        row(R"("rules": [{"layers": "5-2", "gradients": "bf16"}])", "rules[0].layers: expected a layer or a range");
        row(R"("rules": [{"op": "conv", "gradients": "bf16"}])", "rules[0].op: expected one of activation, add");
        row(R"("rules": {"op": "norm"})", "rules: expected an array");
        row(R"("defaults": {"parameters": "tf32"})", "defaults.parameters: expected one of");
        row(R"("defaults": {"accumulation": "e4m3"})", "defaults.accumulation: expected one of fp32, bf16, fp16");
        row(R"("pins": {"a": "int32"})", "pins.a: expected one of");
        row(R"("pins": {"a": "fp32", "a": "bf16"})", "pins.a: the key is given twice");
        row(R"("rules": [{}, {"op": "norm", "op": "add"}])", "rules[1].op: the key is given twice");
        row(R"("masters": "none", "twins": "cast")", "twins: there are no low-precision copies");
        row(R"("loss_scaling": {"floor": 8, "initial": 2})", "loss_scaling.initial: expected 8 to");
    }

    void a_malformed_policy_names_the_rule_and_key() {
        const QFETCH(QString, members);
        const QFETCH(QString, cause);
        VERIFY_ERROR(cause, policy_of(members.toStdString()));
    }

    void a_stored_policy_of_version_1_opens_and_is_written_back_as_it_was() {
        const fs::path path = fixture("policy-v1.json");
        const Policy policy = load_policy(path);
        QCOMPARE(policy.rules.size(), 3U);
        QCOMPARE(policy_text(policy), read_file(path, 1 << 20));
        QVERIFY(load_policy(policy_source(policy)) == policy);
        VERIFY_ERROR("a newer Vernier", parse_policy(R"({"version": 2})"));
    }

    void a_pin_holds_in_a_module_named_packed() {
        const Policy policy{.pins = {{"net.packed.weight", DType::BF16}}};
        Resolver resolver(policy, Graph{});
        QVERIFY(resolver.decide({"net.packed.weight", Aspect::Parameters}).dtype == DType::BF16);
        QVERIFY(resolver.decide({"net.packed.weight.packed", Aspect::Parameters, {}, "net.packed.weight"}).dtype ==
                DType::BF16);
    }

    void only_a_policy_is_written_over() {
        const TemporaryFolder folder;
        save_policy(folder.path() / "a.json", {});
        save_policy(folder.path() / "a.json", load_policy("tf32"));
        QCOMPARE(policy_source(load_policy(folder.path() / "a.json")).name, "tf32");
        write_file(folder.path() / "config.json", R"({"model_type": "gpt2"})");
        VERIFY_ERROR("is no policy", save_policy(folder.path() / "config.json", {}));
    }

    void a_glob_matches_whole_components() {
        const auto matches = [](const char* glob) {
            return Rule{.module = glob}.matches({"transformer.h.11.mlp.c_fc"});
        };
        QVERIFY(matches("mlp") && matches("h.11") && matches("*.c_f?") && matches("h.*.mlp") && matches("*"));
        QVERIFY(!matches("ml") && !matches("h.1") && !matches("mlp.h") && !matches("c_fc.*"));
    }

    void the_last_rule_wins_and_a_pin_wins_over_it() {
        const PlanPtr plan = plan_under(policy_of(R"("defaults": {"parameters": "bf16", "activations": "e4m3"},
            "rules": [{"module": "mlp", "parameters": "fp16"}, {"layers": "1-", "op": "matmul", "parameters": "fp32"}],
            "pins": {"transformer.h.1.mlp.c_fc.weight": "e5m2"})"));
        QCOMPARE(decision_for(*plan, "transformer.h.0.attn.c_attn.weight"), "bf16: the default");
        QCOMPARE(decision_for(*plan, "transformer.h.0.mlp.c_fc.weight"), "fp16: rules[0] (module mlp)");
        QCOMPARE(decision_for(*plan, "transformer.h.1.mlp.c_proj.weight"), "fp32: rules[1] (layers 1-, op matmul)");
        QCOMPARE(decision_for(*plan, "transformer.h.1.mlp.c_proj.bias"), "fp16: rules[0] (module mlp)");
        QCOMPARE(decision_for(*plan, "transformer.h.1.mlp.c_fc.weight"), "e5m2: pinned");
        QCOMPARE(decision_for(*plan, "transformer.ln_f:norm.grad"), "e5m2: the default");
        QCOMPARE(decision_for(*plan, "transformer.wte.weight.master"), "fp32: a master weight is fp32");
        QVERIFY(plan->decisions.idle.empty());
    }

    void every_float_has_the_type_of_its_decision_and_no_integer_has_one() {
        for (const std::string_view preset : preset_names()) {
            for (const char* model : {"gpt2", "qwen3-yarn"}) {
                const PlanPtr plan = plan_under(load_policy(std::string(preset)), model);
                QVERIFY(plan->decisions.idle.empty());
                for (const Value& value : plan->graph.values()) {
                    const Decision* decision = plan->decisions.of(value.name);
                    QVERIFY2((decision != nullptr ? decision->dtype : DType::I32) == value.type.dtype,
                             value.name.c_str());
                }
            }
        }
    }

    void a_product_does_not_demote_a_pinned_tensor() {
        Policy policy = load_policy("fp8-mixed");
        policy.pins = {{"transformer.h.0.ln_2:norm", DType::F32}};
        const PlanPtr plan = plan_under(policy);
        QCOMPARE(decision_for(*plan, "transformer.h.0.mlp.c_fc:matmul (forward)", Aspect::MatmulInput),
                 "fp32: the default says fp8, but transformer.h.0.ln_2:norm is pinned");
        QCOMPARE(decision_for(*plan, "transformer.h.0.ln_2:norm:e4m3"), "absent");
        QCOMPARE(decision_for(*plan, "transformer.h.1.ln_2:norm:e4m3"), "e4m3: the input of an fp8 product");
    }

    void what_cannot_be_honoured_is_refused() {
        VERIFY_ERROR("ids cannot be pinned: integers are never touched",
                     plan_under(policy_of(R"("pins": {"ids": "fp16"})")));
        VERIFY_ERROR("a scalar is fp32", plan_under(policy_of(R"("pins": {"lm_head:cross_entropy": "bf16"})")));
        VERIFY_ERROR("needs an fp32 master",
                     plan_under(policy_of(R"("defaults": {"parameters": "e4m3"}, "masters": "none")")));
        VERIFY_ERROR("only bf16 and fp16",
                     plan_under(policy_of(R"("defaults": {"optimizer_state": "e5m2"}, "rounding": "stochastic")")));
    }

    void what_matches_nothing_is_reported() {
        const PlanPtr plan = plan_under(policy_of(R"("pins": {"lm_head.weight": "bf16"},
            "rules": [{"layers": 2, "parameters": "bf16"}, {"op": "norm", "matmul_input": "bf16"},
                      {"op": "norm", "gradients": "bf16"}])"));
        QCOMPARE(plan->decisions.idle.size(), 3U);
        QCOMPARE(plan->decisions.idle[1], "rules[1] (op norm) matches nothing");
    }

    void the_ladder_puts_each_part_on_its_rung() {
        const Ladder ladder{Parts(plan_under({})->graph)};
        Rungs rungs = ladder.all_on(Rung::Half);
        rungs.at("transformer") = rungs.at("transformer.h.1") = Rung::Wide;
        rungs.at("transformer.h.1.mlp") = Rung::Fp8;
        for (const PlanPtr plan = plan_under(ladder.policy(rungs)); const Decision& each : plan->decisions.all) {
            if (each.source != Decision::Source::Fixed && each.site.aspect != Aspect::Accumulation) {
                const Rung rung = rungs.at(ladder.parts.of(each.site.place.module));
                const DType narrow =
                    rung == Rung::Fp8 && each.site.aspect == Aspect::MatmulInput ? DType::E4M3 : DType::BF16;
                QVERIFY2(each.dtype == (rung == Rung::Wide ? DType::F32 : narrow), each.site.name.c_str());
            }
        }
    }
};

QTEST_APPLESS_MAIN(PolicyTest)
#include "policy_test.moc"
