#include "app/workbench/job_runner.h"

#include "engine/core/thread.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace vernier::workbench {

/// One job: its thread, its monitor, and the mailbox between it and the window.
class JobRunner::Relay final : public JobMonitor {
public:
    enum class Order : std::uint8_t { Go, Pause, Stop, Cancel };
    using Letter = std::function<void(JobRunner&)>;

    explicit Relay(Work work) : thread_([this, job = std::move(work)] { run(job); }) {}

    // For the window's thread.

    /// A stop cannot be taken back.
    void give(Order order) {
        const std::scoped_lock lock(mutex_);
        order_ = order_ < Order::Stop ? order : std::max<Order>(order_, order);
        ordered_.notify_all();
    }

    [[nodiscard]] Letter next_letter() {
        const std::scoped_lock lock(mutex_);
        if (letters_.empty()) {
            return nullptr;
        }
        Letter letter = std::move(letters_.front());
        letters_.pop_front();
        return letter;
    }

    [[nodiscard]] bool has_ended() const { return has_ended_; }

    // For the job's.

    [[nodiscard]] bool stop_requested() const override { return order_ >= Order::Stop; }
    [[nodiscard]] bool cancel_requested() const override { return order_ == Order::Cancel; }

    void wait_while_paused() override {
        if (order_ == Order::Pause) {
            post(&JobRunner::held);
            std::unique_lock lock(mutex_);
            ordered_.wait(lock, [this] { return order_ != Order::Pause; });
        }
    }

    void sleep(double seconds) override {
        std::unique_lock lock(mutex_);
        ordered_.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return stop_requested(); });
        throw_if_stopped();
    }

    void progress(const Progress& progress) override {
        if (since_progress_.seconds() >= 0.1 || progress.done >= progress.total) {
            since_progress_ = {};
            post(&JobRunner::progressed, views::Words::of(progress),
                 static_cast<double>(progress.done) / static_cast<double>(std::max<Index>(progress.total, 1)),
                 progress.seconds_left().value_or(-1));
        }
    }

    void began(const fs::path& run, Index /*steps_done*/) override {
        post(&JobRunner::began);
        post(&JobRunner::scheduled, schedule_);
        RunTail tail(run);
        catch_up(tail);
    }

    void began_elsewhere() override { post(&JobRunner::began); }

    void catch_up(RunTail& tail) override {
        constexpr Index most_numerics_records = 100;
        if (tail.rewind_if_cut()) {
            post(&JobRunner::began);
            checkpoint_steps_.reset();
        }
        for (const NumericsRecord& record : tail.next_numerics(most_numerics_records)) {
            probed(record);
        }
        for (std::vector<RunEvent> events = tail.next_events(); !events.empty(); events = tail.next_events()) {
            post(&JobRunner::logged, std::move(events));
            throw_if_stopped();
        }
        checkpointed(tail.run());
    }

    /// Only if they have changed, since a run that is followed is asked again and again.
    void checkpointed(const fs::path& run) override {
        std::vector<Checkpoint> all = Checkpoints(run).list();
        std::vector<Index> steps(all.size());
        std::ranges::transform(all, steps.begin(), &Checkpoint::step);
        if (std::exchange(checkpoint_steps_, steps) != steps) {
            post(&JobRunner::checkpointed, std::move(all));
        }
    }

    void warn(const std::string& message) override { post(&JobRunner::warned, views::qt(message)); }
    void planned(const PlanReport& report) override { post(&JobRunner::planned, report); }
    /// It is told once the run has begun, since that clears the panel.
    void scheduled(const Schedule& schedule) override { schedule_ = schedule; }
    void measured(Index peak_bytes) override { post(&JobRunner::measured, peak_bytes); }
    void logged(const RunEvent& event) override { post(&JobRunner::logged, std::vector{event}); }
    void probed(const NumericsRecord& record) override { post(&JobRunner::probed, record); }
    void watched(std::optional<int> writer) override { post(&JobRunner::watched, writer); }
    void show(Change change) override { post(&JobRunner::showed, std::move(change)); }

private:
    void run(const Work& work) {
        Letter last;
        try {
            last = [summary = work(*this)](JobRunner& runner) { Q_EMIT runner.finished(summary); };
        } catch (const std::exception& exception) {
            last = [failure = explain(exception)](JobRunner& runner) { Q_EMIT runner.failed(failure); };
        }
        send([last](JobRunner& runner) {
            runner.current_ = nullptr;
            last(runner);
        });
        has_ended_ = true;
    }

    template <class Signal, class... Arguments>
    void post(Signal signal, Arguments... arguments) {
        send([signal, ... kept = std::move(arguments)](JobRunner& runner) { Q_EMIT(runner.*signal)(kept...); });
    }

    void send(Letter letter) {
        const std::scoped_lock lock(mutex_);
        letters_.push_back(std::move(letter));
    }

    std::mutex mutex_;
    std::condition_variable ordered_;
    std::deque<Letter> letters_;
    std::atomic<Order> order_ = Order::Go;
    std::atomic<bool> has_ended_ = false;
    Stopwatch since_progress_;
    Schedule schedule_;
    std::optional<std::vector<Index>> checkpoint_steps_;
    Thread thread_; // Declared last: it starts when the rest is ready, and is joined before the rest goes.
};

JobRunner::JobRunner(QObject* parent) : QObject(parent) {
    postman_.setInterval(8);
    connect(&postman_, &QTimer::timeout, this, &JobRunner::deliver);
}

JobRunner::JobRunner(views::Document& document) : JobRunner() {
    connect(this, &JobRunner::showed, this, [&document](const Change& change) { change(document); });
}

JobRunner::~JobRunner() {
    abandon();
}

void JobRunner::start(Work work) {
    abandon();
    current_ = relays_.emplace_back(std::make_unique<Relay>(std::move(work))).get();
    postman_.start();
}

/// Whoever gets a letter may start another job, whose letters then follow.
void JobRunner::deliver() {
    constexpr double most_seconds = 0.02;
    for (const Stopwatch stopwatch; current_ != nullptr && stopwatch.seconds() < most_seconds;) {
        const Relay::Letter letter = current_->next_letter();
        if (!letter) {
            break;
        }
        letter(*this);
    }
    std::erase_if(relays_, [this](const auto& relay) { return relay.get() != current_ && relay->has_ended(); });
    if (relays_.empty()) {
        postman_.stop();
    }
}

void JobRunner::request_stop() {
    if (current_ != nullptr) {
        current_->give(Relay::Order::Stop);
    }
}

void JobRunner::cancel() {
    if (current_ != nullptr) {
        current_->give(Relay::Order::Cancel);
    }
}

void JobRunner::set_paused(bool paused) {
    if (current_ != nullptr) {
        current_->give(paused ? Relay::Order::Pause : Relay::Order::Go);
    }
}

void JobRunner::abandon() {
    cancel();
    current_ = nullptr;
}

} // namespace vernier::workbench
