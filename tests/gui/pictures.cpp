// Takes the pictures in docs/images. docs/images/retake runs it, in a folder that has book.txt and chats.jsonl.

#include "app/workbench/language.h"
#include "engine/formats/policy_file.h"
#include "tests/gui/desk.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

struct Studio : Desk {
    void take(const QString& panel, const QString& name = {}) {
        window.show_panel(panel);
        rest();
        QTest::qWait(500);
        const QString file =
            QStringLiteral("%1/%2.png").arg(QApplication::arguments().at(1), name.isEmpty() ? panel : name);
        ensure(window.grab().toImage().convertToFormat(QImage::Format_Indexed8, Qt::ThresholdDither).save(file),
               "the picture is saved");
    }

    void finish(int status = 0) {
        ensure(settled.wait(600'000) && settled.last()[0].toInt() == status, "the job ends as it should");
    }

    void start(const QString& button, int status = 0) {
        click(button);
        finish(status);
    }

    void set(const std::vector<std::pair<QString, QString>>& fields) {
        for (const auto& [name, text] : fields) {
            type(name, text);
        }
        finish();
    }

    void choose_policy(const Policy& policy) {
        find<views::PolicyDocument>().replace(policy, {});
        finish();
    }
};

void plan_and_profile() {
    Studio studio;
    studio.take("home");
    studio.set({{"location", "openai-community/gpt2"}, {"budget", "2300MiB"}});
    studio.window.pick("transformer.h.5.mlp.c_fc:add_bias");
    studio.take("memory");
    studio.set({{"budget", ""}, {"data", "book.txt"}});
    studio.start("calibrate");
    studio.start("profile");
    studio.take("roofline");
    studio.find<QComboBox>("graph_colouring").setCurrentIndex(2);
    studio.take("graph");
    studio.choose_policy(load_policy("fp8-mixed"));
    studio.take("precision");
    studio.choose_policy(load_policy("bf16-mixed"));
    studio.start("check_parity");
    studio.take("parity");
}

void train_and_compare() {
    Studio studio;
    studio.set({{"location", "distilbert/distilgpt2"}, {"data", "chats.jsonl"}});
    studio.take("data");
    studio.set({{"data", "book.txt"},
                {"batch", "2"},
                {"seq", "64"},
                {"lora", "8"},
                {"steps", "60"},
                {"val_fraction", "0.02"},
                {"eval_every", "10"}});
    for (const char* rate : {"1e-4", "1e-2", "1e-3"}) {
        studio.set({{"lr", rate}, {"out", QString("runs/lr") + rate}});
        studio.start("start");
    }
    studio.take("training");
    studio.find<QComboBox>("compared_quantity").setCurrentIndex(1);
    studio.find<QDockWidget>("jobs dock").show();
    studio.take("compare");
    studio.find<QDockWidget>("jobs dock").hide();
    studio.find<QPlainTextEdit>("prompt").setPlainText("ROMEO:\n");
    studio.type("generate_temperature", "0.8");
    studio.click("generate_start");
    ensure(QTest::qWaitFor([&] { return studio.find<QPushButton>("generate_start").isEnabled(); }, 600'000), "it ends");
    studio.take("generate");

    studio.set({{"out", "runs/fp16"}, {"lora", ""}, {"lr", "5e-5"}});
    studio.choose_policy(parse_policy(
        R"({"version": 1, "pins": {"transformer.ln_f:norm.grad": "fp16"},
            "loss_scaling": {"initial": 4e9, "floor": 1e9}})"));
    studio.start("start", 3);
    views::apply_theme("dark");
    studio.take("numerics");
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    workbench::apply_language("en");
    views::apply_theme("light");
    plan_and_profile();
    train_and_compare();
}
