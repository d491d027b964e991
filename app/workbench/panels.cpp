#include "app/workbench/panels.h"

#include "engine/hub/hub_repository.h"
#include "engine/models/demos.h"
#include "views/compare/compare_panel.h"
#include "views/data/data_panel.h"
#include "views/generation/prompt_panel.h"
#include "views/graph/graph_panel.h"
#include "views/inspector.h"
#include "views/memory/memory_panel.h"
#include "views/memory/sizing_bar.h"
#include "views/numerics/numerics_panel.h"
#include "views/parity/parity_panel.h"
#include "views/precision/precision_panel.h"
#include "views/roofline/roofline_panel.h"
#include "views/start_page.h"
#include "views/training/training_panel.h"

#include <QCoreApplication>

namespace vernier::workbench {

using namespace views;

QStringList Panels::names() {
    return {"home",     "graph",    "memory",  "precision", "data",  "training",
            "numerics", "roofline", "compare", "generate",  "parity"};
}

namespace {

views::StartPage* make_start_page() {
    std::vector<views::StartPage::Demo> listed;
    for (const Demo& demo : demos()) {
        listed.push_back({demo.name, demo.description, demo.score});
    }
    return new views::StartPage(listed, cached_hub_models);
}

} // namespace

Panels::Panels(QObject& owner)
    : policy(new PolicyDocument(&owner)),
      focus(new Focus(&owner)),
      start(make_start_page()),
      graph(new GraphPanel(*focus, readings)),
      memory(new MemoryPanel(*focus)),
      precision(new PrecisionPanel(*policy, *focus)),
      data(new DataPanel),
      training(new TrainingPanel(*policy)),
      numerics(new NumericsPanel(*policy, *focus)),
      compare(new ComparePanel),
      prompt(new PromptPanel),
      parity(new ParityPanel),
      roofline(new RooflinePanel(*focus)),
      inspector(new Inspector(*focus, readings)) {
    for (qsizetype i = 0; const Entry& panel : all()) {
        panel.widget->setObjectName(names()[i++]);
    }
    const auto show_readings = [this] {
        graph->refresh();
        inspector->refresh();
    };
    QObject::connect(numerics, &NumericsPanel::stats_shown, graph, [=, this](const NumericsRecord* record) {
        readings.set_stats(record);
        show_readings();
    });
    QObject::connect(roofline, &RooflinePanel::profile_changed, graph, [=, this] {
        const std::optional<Profile>& profile = roofline->profile();
        readings.set_profile(profile ? &*profile : nullptr);
        show_readings();
    });
    OptionsForm* form = &training->form();
    QObject::connect(&memory->sizing(), &SizingBar::option_edited, form, &OptionsForm::edit);
    QObject::connect(data, &DataPanel::columns_changed, form,
                     [form](const QString& columns) { form->edit("columns", columns); });
}

std::vector<Panels::Entry> Panels::all() const {
    return {{start, QCoreApplication::translate("Panels", "Home")},
            {graph, QCoreApplication::translate("Panels", "Graph")},
            {memory, QCoreApplication::translate("Panels", "Memory")},
            {precision, QCoreApplication::translate("Panels", "Precision")},
            {data, QCoreApplication::translate("Panels", "Data")},
            {training, QCoreApplication::translate("Panels", "Training")},
            {numerics, QCoreApplication::translate("Panels", "Numerics")},
            {roofline, QCoreApplication::translate("Panels", "Roofline")},
            {compare, QCoreApplication::translate("Panels", "Compare")},
            {prompt, QCoreApplication::translate("Panels", "Generate")},
            {parity, QCoreApplication::translate("Panels", "Parity")}};
}

} // namespace vernier::workbench
