#include "views/roofline/roofline_panel.h"

#include "engine/core/units.h"
#include "engine/results/calibration_report.h"
#include "engine/results/plan_report.h"
#include "views/findings_page.h"
#include "views/qt_string.h"
#include "views/roofline/bandwidth_plot.h"
#include "views/roofline/profile_model.h"
#include "views/roofline/roofline_plot.h"
#include "views/roofline/sheet.h"
#include "views/widgets.h"
#include "views/words.h"

#include <numeric>
#include <ranges>

namespace vernier::views {
namespace {

QString percent(double share) {
    return QString::number(100 * share, 'f', 1) + '%';
}

QString describe_step(const Profile& profile) {
    const PlanReport& report = profile.report;
    QString text =
        RooflinePanel::tr("%1 take %2")
            .arg(Words::rows(report, report.options.rows_per_rank()), qt(format_seconds(profile.step_seconds)));
    if (profile.predicted_step_seconds) {
        text += RooflinePanel::tr(" (≈ %1 was foreseen)").arg(qt(format_seconds(*profile.predicted_step_seconds)));
    }
    if (profile.mfu) {
        text += RooflinePanel::tr(", at %1 of the peak in useful FLOPs (MFU)").arg(percent(*profile.mfu));
    }
    return text + (report.plan->is_emulated() ? RooflinePanel::tr(", with emulated arithmetic.") : ".");
}

/// A module's row is that of all its own ops.
bool is_row_of(const ProfileRow& row, const Node& node) {
    const Origin& origin = node.origin;
    return row.module == in_any_layer(origin.module) &&
           (row.op.empty() ||
            (row.op == node.op->name() && row.phase == origin.phase && row.recomputed == origin.recomputed));
}

} // namespace

RooflinePanel::RooflinePanel(Document& document)
    : document_(&document),
      focus_(&document.focus),
      measured_(&*document.measurements),
      quick_(new QCheckBox(tr("&Quick"))),
      time_(new QSpinBox),
      heading_(named_label("bottleneck", "strong")),
      status_(plain_label({}, "caption")),
      machine_(plain_label({}, "note")),
      step_(plain_label()),
      bandwidth_(new BandwidthPlot),
      roofs_(new RooflinePlot),
      grouping_(new Choice),
      rows_(new ProfileModel(this)),
      table_(new QTableView),
      tabs_(new QTabWidget) {
    quick_->setObjectName("quick_calibration");
    status_->setObjectName("roofline_status");
    machine_->setObjectName("roofline_machine");
    step_->setObjectName("roofline_step");

    tabs_->setObjectName("roofline_pages");
    tabs_->tabBar()->setAccessibleName(tr("Findings"));
    tabs_->addTab(make_table(), tr("Profile"));
    tabs_->addTab(bandwidth_, tr("Bandwidth"));
    add_pages();
    QSplitter* body = split(Qt::Vertical, roofs_, tabs_, {3000, 2400});
    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addWidget(machine_);
    layout->addLayout(make_controls());
    layout->addWidget(body, 1);
    document.measurements.watch(this, &RooflinePanel::show_measurements);
    document.can.watch(this, &RooflinePanel::show_abilities);
    document.statuses.watch(this, [this] { status_->setText(document_->status_of(Activity::Measuring).text); });
    document.findings.watch(this, [this] {
        for (const auto& [kind, page] : pages_) {
            page->set_findings(document_->findings->contains(kind) ? std::optional(document_->findings->at(kind))
                                                                   : std::nullopt);
        }
    });
    connect(&document, &Document::found, this, [this](FindingsKind kind) { tabs_->setCurrentWidget(pages_.at(kind)); });
}

QLayout* RooflinePanel::make_controls() {
    auto* row = new QHBoxLayout;
    calibrate_ = add_button(*row, "calibrate", tr("&Calibrate"),
                            [this] { Q_EMIT document_->requests.calibrate(quick_->isChecked()); });
    row->addWidget(quick_);
    profile_button_ = add_button(*row, "profile", tr("Pr&ofile"), [this] {
        tabs_->setCurrentIndex(0);
        Q_EMIT document_->requests.profile();
    });
    tune_ = add_button(*row, "tune_kernels", tr("Tu&ne"),
                       [this] { Q_EMIT document_->requests.tune_kernels(time_->value()); });
    time_->setObjectName("tuning_time");
    time_->setAccessibleName(tr("Time for tuning"));
    time_->setToolTip(time_->accessibleName());
    time_->setRange(1, 86'400);
    time_->setValue(static_cast<int>(default_kernel_tuning_seconds));
    time_->setSuffix(tr(" s"));
    row->addWidget(time_);
    row->addWidget(status_, 1);
    export_calibration_ =
        add_button(*row, "export_calibration", tr("E&xport this page…"), [this] { ask_where_to_export(false); });
    export_run_ = add_button(*row, "export_report", tr("Export the r&un…"), [this] { ask_where_to_export(true); });
    return row;
}

QWidget* RooflinePanel::make_table() {
    grouping_->setObjectName("roofline_rows");
    grouping_->setAccessibleName(tr("Rows"));
    grouping_->addItem(tr("Ops"), "ops");
    grouping_->addItem(tr("Modules"), "modules");
    connect(grouping_, &QComboBox::currentIndexChanged, this, &RooflinePanel::show_rows);
    step_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);

    set_up_list(*table_, "profile_table", tr("The most recoverable time first"));
    table_->setModel(rows_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->horizontalHeader()->setDefaultSectionSize(14 * fontMetrics().averageCharWidth() + 12);
    when_chosen(*table_, [this](const QModelIndex& index) { pick(rows_->row(index.row())); });
    connect(roofs_, &Plot::clicked, this, [this](QPointF pixel) {
        if (const ProfileRow* row = roofs_->row_at(pixel)) {
            pick(*row);
        }
    });
    connect(focus_, &Focus::changed, this, &RooflinePanel::mark_pick);
    return titled({grouping_, step_}, table_);
}

void RooflinePanel::add_pages() {
    const auto add = [this](FindingsKind kind, const char* name, const QString& title,
                            const QString& invitation) -> QHBoxLayout& {
        tabs_->addTab(pages_[kind] = new FindingsPage(name, invitation), title);
        return pages_[kind]->controls();
    };
    add(FindingsKind::Tuning, "tuning", tr("Tuning"),
        tr("Tune looks for faster kernels for the present options. Later runs use what it finds."));

    QHBoxLayout& layout = add(FindingsKind::Layout, "advice", tr("Layout"),
                              tr("Advise shows which padding and layout would suit each of the model's products."));
    auto* measures = new QCheckBox(tr("Measure"));
    measures->setObjectName("measure_advice");
    advise_ = add_button(layout, "advise", tr("Advise"),
                         [=, this] { Q_EMIT document_->requests.advise(measures->isChecked()); });
    layout.addWidget(measures);

    QHBoxLayout& sweep = add(FindingsKind::Sweep, "sweep", tr("GEMM"),
                             tr("Times matrix products by themselves, with each provider that the device has."));
    sweep_ = add_button(sweep, "sweep", tr("Usual sizes"), [this] { Q_EMIT document_->requests.time_products(false); });
    sweep_model_ = add_button(sweep, "sweep_model", tr("The model's sizes"),
                              [this] { Q_EMIT document_->requests.time_products(true); });

    add_link_controls(add(FindingsKind::Scaling, "scaling", tr("Scaling"),
                          tr("Predicts a step on up to 64 ranks, from the calibration and the link between them.")));
}

void RooflinePanel::add_link_controls(QHBoxLayout& row) {
    const auto make = [](const char* name, const QString& title, const QString& unit, double least, double value) {
        auto* box = new QDoubleSpinBox;
        box->setObjectName(name);
        box->setAccessibleName(title);
        box->setToolTip(title);
        box->setSuffix(unit);
        box->setDecimals(1);
        box->setRange(least, 1e5);
        box->setValue(value);
        return box;
    };
    QDoubleSpinBox* bandwidth = make("link_bandwidth", tr("Bandwidth"), tr(" Gbit/s"), 0.1, Link{}.bandwidth * 8 / 1e9);
    QDoubleSpinBox* latency = make("link_latency", tr("Latency"), tr(" µs"), 0, Link{}.latency * 1e6);
    predict_scaling_ = add_button(row, "predict_scaling", tr("Predict"), [=, this] {
        Q_EMIT document_->requests.predict_scaling({bandwidth->value() * 1e9 / 8, latency->value() / 1e6});
    });
    row.addWidget(bandwidth);
    row.addWidget(latency);
}

void RooflinePanel::ask_where_to_export(bool of_run) {
    export_with(this, of_run ? tr("Export the run") : tr("Export this page"),
                {"HTML (*.html)", "JSON (*.json)", "CSV (*.csv)", "PDF (*.pdf)", "PNG (*.png)"},
                [=, this](const std::string& path) {
                    Q_EMIT document_->requests.export_report(qt(path),
                                                             of_run ? std::nullopt : std::optional(as_report()));
                });
}

void RooflinePanel::show_measurements() {
    roofline_ = measured_->calibration ? fit_roofline(*measured_->calibration) : Roofline{};
    bandwidth_->set_calibration(measured_->calibration.value_or(Calibration{}), roofline_);
    roofs_->set_roofline(roofline_, measured_->profile);
    if (tabs_->currentIndex() < 2) {
        tabs_->setCurrentIndex(measured_->calibration && !measured_->profile && !measured_->before ? 1 : 0);
    }
    heading_->setText(conclusion());
    show_text(*machine_, describe_machine());
    show_rows();
    show_abilities();
}

QString RooflinePanel::conclusion() const {
    const std::optional<Profile>& profile = measured_->profile;
    if (!profile || profile->ops.empty()) {
        return measured_->calibration ? tr("Press Profile to see where the time of a step goes.")
                                      : tr("Press Calibrate to measure this device, and then Profile to see where the "
                                           "time of a step goes.");
    }
    std::array<double, 4> by_limit{};
    for (const ProfileRow& row : profile->ops) {
        by_limit.at(static_cast<std::size_t>(row.limit)) += row.seconds;
    }
    const auto* most = std::ranges::max_element(by_limit);
    const QString share = Words::percent(*most / std::reduce(by_limit.begin(), by_limit.end()));
    const ProfileRow& best = profile->ops.front();
    const ProfileRow longest = std::ranges::max(profile->ops, {}, &ProfileRow::seconds);
    if (most == by_limit.begin()) {
        return tr("%1 takes the most time: %2. Calibrate shows what limits it.")
            .arg(qt(longest.name()), qt(format_seconds(longest.seconds)));
    }
    const QStringList limits{{},
                             tr("Arithmetic limits %1 of a step, and %2 could gain most: ≈ %3."),
                             tr("Memory's bandwidth limits %1 of a step, and %2 could gain most: ≈ %3."),
                             tr("Launching small ops takes %1 of a step, and %2 could gain most: ≈ %3.")};
    return limits.at(most - by_limit.begin()).arg(share, qt(best.name()), qt(format_seconds(best.recoverable_seconds)));
}

void RooflinePanel::show_rows() {
    const auto rows_of = [this](const std::optional<Profile>& profile) {
        const auto rows = grouping_->currentData() == "ops" ? &Profile::ops : &Profile::modules;
        return profile ? (*profile).*rows : std::vector<ProfileRow>();
    };
    rows_->set_rows(rows_of(measured_->profile), rows_of(measured_->before));
    roofs_->set_rows(rows_of(measured_->profile), rows_of(measured_->before));
    table_->horizontalHeader()->setSectionResizeMode(ProfileModel::Name, QHeaderView::Stretch);
    step_->setText(describe_profiles());
    mark_pick();
}

/// An op stands for its result in the first layer.
void RooflinePanel::pick(const ProfileRow& row) {
    if (row.op.empty() || !focus_->plan()) {
        focus_->pick_module(row.module);
        return;
    }
    const Graph& graph = focus_->plan()->graph;
    const auto found = std::ranges::find_if(graph.nodes(), [&](const Node& node) { return is_row_of(row, node); });
    if (found != graph.nodes().end()) {
        focus_->pick_tensor(graph[found->outputs[0]].name);
    }
}

void RooflinePanel::mark_pick() {
    const Node* node = focus_->node();
    std::vector<ProfileRow> marked;
    QItemSelection selection;
    for (int i = 0; i < rows_->rowCount(); ++i) {
        if (const ProfileRow& row = rows_->row(i);
            node != nullptr ? is_row_of(row, *node) : focus_->pick().covers(row.module)) {
            marked.push_back(row);
            selection.select(rows_->index(i, 0), rows_->index(i, rows_->columnCount() - 1));
        }
    }
    roofs_->mark(marked);
    table_->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    if (!selection.isEmpty() && !table_->hasFocus()) {
        table_->scrollTo(selection.front().topLeft());
    }
}

void RooflinePanel::show_abilities() {
    const Abilities& can = *document_->can;
    for (QWidget* control : std::initializer_list<QWidget*>{calibrate_, quick_, time_, sweep_}) {
        control->setEnabled(!can.running);
    }
    for (QPushButton* button : {profile_button_, tune_, advise_, sweep_model_, predict_scaling_}) {
        button->setEnabled(can.start);
    }
    export_calibration_->setEnabled(!can.running && measured_->calibration);
    export_run_->setEnabled(can.use_run);
}

QString RooflinePanel::describe_machine() const {
    const std::optional<Calibration>& calibration = measured_->calibration;
    if (!calibration) {
        return {};
    }
    const std::optional<double> flops = roofline_.peak_flops();
    const std::optional<double> bandwidth = roofline_.peak_bandwidth();
    QString text = tr("%1, threads: %2. The peak in fp32 is %3, and that of main memory %4.")
                       .arg(qt(calibration->machine.description), QString::number(calibration->machine.threads),
                            flops ? qt(format_flop_rate(*flops)) : tr("unconstrained"),
                            bandwidth ? qt(format_bandwidth(*bandwidth)) : tr("unconstrained"));
    for (const std::string& warning : roofline_.warnings) {
        text += '\n' + tr("Warning: %1").arg(qt(warning));
    }
    return text;
}

QString RooflinePanel::describe_profiles() const {
    const auto& [calibration, profile, before] = *measured_;
    const QString now = profile ? tr("Now: %1").arg(describe_step(*profile))
                                : tr("Profile times a step of the open model, with the present options.");
    return before ? now + '\n' + tr("Before: %1").arg(describe_step(*before)) : now;
}

report::Document RooflinePanel::as_report() const {
    report::Document document = calibration_document(measured_->calibration.value_or(Calibration{}));
    for (const auto& [kind, page] : pages_ | std::views::reverse) {
        if (const std::optional<report::Section>& findings = page->findings()) {
            document.sections.insert(document.sections.begin(), *findings);
        }
    }
    if (const std::optional<Profile>& profile = measured_->profile) {
        document.sections.insert(
            document.sections.begin(),
            {tr("Profile").toStdString(),
             {report::Paragraph{profile->report.describe_model()}, report::Paragraph{conclusion().toStdString()},
              report::Paragraph{describe_profiles().toStdString()}, as_block(*roofs_), as_block(*rows_)}});
    }
    return document;
}

} // namespace vernier::views
