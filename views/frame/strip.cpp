#include "views/frame/strip.h"

#include "engine/core/units.h"
#include "views/frame/guide.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>

namespace vernier::views {

/// How much of the budget a plan takes.
class MemoryGauge : public QWidget {
public:
    MemoryGauge() { setFixedHeight(fontMetrics().height()); }

    void show_share(double share, Verdict verdict) {
        share_ = share;
        verdict_ = verdict;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        constexpr double thickness = 8;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        for (const auto& [share, color] :
             {std::pair{1.0, theme().line}, {std::min(share_, 1.0), theme().of(verdict_)}}) {
            painter.setBrush(color);
            const double length = share > 0 ? std::max(share * width(), thickness) : 0;
            painter.drawRoundedRect(QRectF(0, (height() - thickness) / 2, length, thickness), thickness / 2,
                                    thickness / 2);
        }
    }

private:
    double share_ = 0;
    Verdict verdict_ = Verdict::None;
};

namespace {

void show_fact(Line& line, const QString& text, const QString& tip) {
    line.setText(text.isEmpty() ? QStringLiteral("–") : text);
    line.setToolTip(tip.isEmpty() ? tip : Qt::convertFromPlainText(tip));
}

} // namespace

Strip::Strip(Document& document)
    : document_(&document), gauge_(new MemoryGauge), main_(new QPushButton), progress_(new QProgressBar) {
    setObjectName("strip");
    auto* facts = new QGridLayout;
    facts->setContentsMargins(space::wide, space::usual, space::wide, space::tight + 1);
    facts->setHorizontalSpacing(space::wide + space::usual);
    facts->setVerticalSpacing(0);
    int column = 0;
    const auto add = [&](QWidget* caption, QWidget* fact, const char* name, int stretch) {
        fact->setObjectName(name);
        facts->addWidget(caption, 0, column);
        facts->addWidget(fact, 1, column);
        facts->setColumnStretch(column++, stretch);
    };
    add(plain_label(tr("Model"), "caption"), model_, "strip_model", 5);
    add(plain_label(tr("Data"), "caption"), data_, "strip_data", 4);
    add(plain_label(tr("Device"), "caption"), device_, "strip_device", 4);
    add(memory_, gauge_, "strip_gauge", 6);
    add(time_caption_, time_, "strip_time", 3);
    memory_->setObjectName("strip_memory");
    main_->setObjectName("main");
    main_->setProperty("role", "main");
    main_->setMinimumWidth(11 * fontMetrics().height());
    main_->installEventFilter(this);
    facts->addWidget(main_, 0, facts->columnCount(), 2, 1);
    progress_->setObjectName("progress");
    progress_->setAccessibleName(tr("Progress"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(3);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(facts);
    layout->addWidget(progress_);

    connect(main_, &QPushButton::clicked, this, [this] {
        if (const Guide::Step step = Guide::next_step(*document_); step.take) {
            step.take();
        }
    });
    Guide::watch(document, this, [this] { show_facts(); });
    document.job.watch(this, &Strip::show_progress);
}

/// The button changes as it is pressed, so the second half of a double click would take the step after.
bool Strip::eventFilter(QObject* /*watched*/, QEvent* event) {
    return event->type() == QEvent::MouseButtonDblClick;
}

void Strip::show_facts() {
    const QString& file = document_->options.text("data");
    const PlanPtr& plan = document_->outlook->report.plan;
    show_fact(*model_, Words::short_name(*document_->model), qt(*document_->model));
    show_fact(*data_, Words::short_name(file.toStdString()), file);
    const QString device = !plan ? QString()
                           : plan->device.gpu
                               ? qt(plan->device.gpu->name)
                               : tr("CPU, %n thread(s)", nullptr, static_cast<int>(plan->device.threads));
    show_fact(*device_, Words::emulated(device, plan && plan->is_emulated()), plan ? qt(plan->device.describe()) : "");
    const Guide::Step step = Guide::next_step(*document_);
    main_->setText(step.text);
    main_->setEnabled(step.take != nullptr);
    show_memory();
    show_time();
    show_progress();
}

void Strip::show_memory() {
    const PlanReport& report = document_->outlook->report;
    if (!report.plan || document_->can->is_planning) {
        memory_->setText(document_->can->is_planning ? tr("Planning…") : tr("Memory"));
        gauge_->show_share(0, Verdict::None);
        return;
    }
    const bool saves = report.fits() && !Words::savings(report).isEmpty();
    const QString verdict = !report.fits() ? tr("Too large: %1 of %2")
                            : saves        ? tr("Just fits: %1 of %2")
                                           : tr("Fits: %1 of %2");
    memory_->setText(
        verdict.arg(Words::predicted(qt(format_bytes(report.needed_bytes()))), qt(format_bytes(report.budget_bytes))));
    gauge_->show_share(static_cast<double>(report.needed_bytes()) / static_cast<double>(report.budget_bytes),
                       !report.fits() ? Verdict::Bad
                       : saves        ? Verdict::Doubtful
                                      : Verdict::Good);
}

void Strip::show_time() {
    const RunProgress& progress = *document_->progress;
    const bool is_training = document_->can->is_training();
    if (!is_training && document_->run->has_result && document_->run->is_of_options) {
        time_caption_->setText(tr("Its steps took"));
        show_fact(*time_, qt(format_duration(progress.result.seconds)), {});
        return;
    }
    const std::optional<double> left = is_training ? progress.seconds_left() : std::nullopt;
    const std::optional<double> seconds = left ? left : document_->outlook->seconds;
    time_caption_->setText(left ? tr("Time left") : tr("Time"));
    show_fact(*time_, seconds ? Words::predicted(Words::roughly(*seconds)) : QString(),
              left ? QString()
                   : tr("From the device's calibration, or else from a typical device. Estimate time, on the Train "
                        "page, times real steps."));
}

/// A run's bar counts its steps, so that it does not start again for each evaluation and checkpoint.
void Strip::show_progress() {
    constexpr int whole = 1000;
    const Abilities& can = *document_->can;
    const RunProgress& run = *document_->progress;
    const bool is_counted = can.is_training() ? run.step && run.planned_steps : can.running && document_->job->share;
    const double share =
        can.is_training() ? static_cast<double>(run.result.steps) / static_cast<double>(run.planned_steps.value_or(1))
                          : document_->job->share.value_or(0);
    const bool is_at_work = can.running || can.is_following || can.is_planning;
    progress_->setMaximum(is_at_work && !is_counted ? 0 : whole);
    progress_->setValue(is_counted ? static_cast<int>(whole * share) : 0);
}

} // namespace vernier::views
