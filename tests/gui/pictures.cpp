// Takes the pictures in docs/images. docs/images/retake runs it, in a folder that has tickets.csv.

#include "app/workbench/language.h"
#include "engine/formats/policy_file.h"
#include "tests/gui/desk.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

struct Studio : Desk {
    void take(const QString& page) {
        window.show_panel(page);
        rest();
        find<QWidget>("notice").hide(); // A busy machine's calibration is noisy.
        QTest::qWait(500);
        ensure(window.grab().save(QStringLiteral("%1/%2.png").arg(QApplication::arguments().at(1), page)),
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
        document.policy.replace(policy, {});
        finish();
    }
};

void follow_the_path(Studio& studio) {
    studio.set({{"location", "HuggingFaceTB/SmolLM2-135M-Instruct"},
                {"user", "{ticket}"},
                {"assistant", R"({"team": "{team}", "urgent": "{urgent}"})"},
                {"data", "tickets.csv"}});
    studio.take("data");
    studio.start("method_lora");
    studio.start("start");
    studio.take("train");
    studio.start("main");
    studio.take("evaluate");
    studio.window.show_panel("chat");
    studio.type("chat_max_new", "48");
    studio.say("I was charged twice for my March order. I need this fixed today.");
    studio.say("Your courier seems to have lost my parcel. No hurry.");
    studio.take("chat");
    studio.window.show_panel("export");
    studio.choose("export_dtype", "q8_0");
    studio.start("main");
    studio.take("export");
    studio.take("model");
}

void use_the_instruments(Studio& studio) {
    studio.take("graph");
    studio.start("calibrate");
    studio.start("profile");
    studio.take("roofline");
    studio.choose_policy(load_policy("bf16-mixed"));
    studio.take("precision");
    studio.start("check_parity");
    studio.take("parity");
    studio.choose_policy(load_policy("fp32"));
    studio.start("method_all");
    studio.set({{"budget", "1"}});
    studio.take("memory");

    views::apply_theme("dark");
    studio.set({{"budget", ""}});
    studio.choose_policy(parse_policy(R"({"version": 1, "pins": {"model.norm:norm.grad": "fp16"},
        "loss_scaling": {"initial": 4e9, "floor": 1e9}})"));
    studio.start("start", 3);
    studio.take("numerics");
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    workbench::apply_language("en");
    Studio studio;
    follow_the_path(studio);
    use_the_instruments(studio);
}
