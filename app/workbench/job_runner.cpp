#include "app/workbench/job_runner.h"

#include "views/style.h"

namespace vernier::workbench {

RunRecord JobMonitor::replay(const fs::path& run) {
    RunRecord record = read_run(run);
    // Evenly spaced, and ending with the last.
    constexpr Index most_surveys = 100;
    const Surveys surveys(run);
    const Index stride = std::max<Index>(1, ceil_div(surveys.size(), most_surveys));
    for (Index i = (surveys.size() + stride - 1) % stride; i < surveys.size(); i += stride) {
        probed(surveys[i]);
    }
    for (const RunEvent& event : record.events) {
        logged(event);
    }
    checkpointed(run);
    return record;
}

/// A job's monitor. It copies what it is told and posts it, so the job never waits for the window.
class JobRunner::Relay final : public JobMonitor {
public:
    Relay(JobRunner& runner, Orders orders) : runner_(&runner), orders_(std::move(orders)) {}

    void run(const Work& work) {
        try {
            post([summary = work(*this)](JobRunner& runner) {
                runner.current_.reset();
                Q_EMIT runner.finished(summary);
            });
        } catch (const std::exception& exception) {
            post([failure = explain(exception)](JobRunner& runner) {
                runner.current_.reset();
                Q_EMIT runner.failed(failure);
            });
        }
    }

    void progress(const Progress& progress) override {
        if (since_progress_.seconds() < 0.1 && progress.done < progress.total) {
            return;
        }
        since_progress_ = {};
        const double share = static_cast<double>(progress.done) / static_cast<double>(progress.total);
        post([share, text = views::qt(progress.stage) + ": " + views::qt(to_string(progress))](JobRunner& runner) {
            Q_EMIT runner.progressed(text, share);
        });
    }

    void warn(const std::string& message) override {
        post([message](JobRunner& runner) { Q_EMIT runner.warned(views::qt(message)); });
    }

    void planned(const PlanReport& report) override {
        post([report](JobRunner& runner) { Q_EMIT runner.planned(report); });
    }

    void began(const fs::path& run, Index /*steps_done*/) override {
        post([](JobRunner& runner) { Q_EMIT runner.began(); });
        replay(run);
    }

    void checkpointed(const fs::path& run) override {
        post([all = Checkpoints(run).list()](JobRunner& runner) { Q_EMIT runner.checkpointed(all); });
    }

    void wait_while_paused() override {
        if (*orders_ == Order::Pause) {
            post([](JobRunner& runner) { Q_EMIT runner.held(); });
            orders_->wait(Order::Pause);
        }
    }

    void measured(Index peak_bytes) override {
        post([peak_bytes](JobRunner& runner) { Q_EMIT runner.measured(peak_bytes); });
    }

    void logged(const RunEvent& event) override {
        post([event](JobRunner& runner) { Q_EMIT runner.logged(event); });
    }

    void probed(const NumericsRecord& record) override {
        post([record](JobRunner& runner) { Q_EMIT runner.probed(record); });
    }

    void searched(const SearchResult& result) override {
        post([result](JobRunner& runner) { Q_EMIT runner.searched(result); });
    }

    void wrote(std::string_view text) override {
        post([piece = views::qt(text)](JobRunner& runner) { Q_EMIT runner.wrote(piece); });
    }

    void compared(const ParityResult& result) override {
        post([result](JobRunner& runner) { Q_EMIT runner.compared(result); });
    }

    void previewed(const DataPreview& preview) override {
        post([preview](JobRunner& runner) { Q_EMIT runner.previewed(preview); });
    }

    void calibrated(const std::optional<Calibration>& calibration, const std::string& file) override {
        post([calibration, file](JobRunner& runner) { Q_EMIT runner.calibrated(calibration, file); });
    }

    void profiled(const Profile& profile) override {
        post([profile](JobRunner& runner) { Q_EMIT runner.profiled(profile); });
    }

    void found(views::RooflinePanel::Page page, const report::Section& findings) override {
        post([page, findings](JobRunner& runner) { Q_EMIT runner.found(page, findings); });
    }

    [[nodiscard]] bool stop_requested() const override { return *orders_ == Order::Stop; }

private:
    void post(const std::function<void(JobRunner&)>& deliver) const {
        QMetaObject::invokeMethod(
            runner_,
            [runner = runner_, orders = orders_, deliver] {
                if (runner->current_ == orders) {
                    deliver(*runner);
                }
            },
            Qt::QueuedConnection);
    }

    JobRunner* runner_;
    Orders orders_;
    Stopwatch since_progress_;
};

JobRunner::JobRunner(QObject* parent) : QObject(parent) {
    threads_.setMaxThreadCount(4); // An abandoned job may take a moment to notice.
}

JobRunner::~JobRunner() {
    abandon();
    threads_.waitForDone();
}

void JobRunner::start(Work work) {
    abandon();
    current_ = std::make_shared<std::atomic<Order>>(Order::Go);
    threads_.start([this, orders = current_, job = std::move(work)] { Relay(*this, orders).run(job); });
}

void JobRunner::request_stop() {
    give(Order::Stop);
}

void JobRunner::set_paused(bool paused) {
    give(paused ? Order::Pause : Order::Go);
}

void JobRunner::give(Order order) {
    if (current_ && *current_ != Order::Stop) {
        *current_ = order;
        current_->notify_all();
    }
}

void JobRunner::abandon() {
    request_stop();
    current_.reset();
}

} // namespace vernier::workbench
