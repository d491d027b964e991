#pragma once

#include "app/workbench/job_runner.h"
#include "views/document/document.h"

#include <mutex>

namespace vernier::workbench {

/// Answers the document's chat. The models stay loaded from turn to turn, in a job that waits for the next message.
class Chatter : public QObject {
    Q_OBJECT

public:
    explicit Chatter(views::Document& document);

    /// Unloads the models, and has the work wait until their memory is free. The conversation can go on later.
    [[nodiscard]] JobRunner::Work once_unloaded(JobRunner::Work work);

Q_SIGNALS:
    void warned(const QString& message);

private:
    class Talk;
    struct Inbox;

    void say(const QString& message, const views::ChatRequest& request);
    /// By speaker. One that is not to answer has no model. Throws an Error if the options are malformed.
    [[nodiscard]] std::array<RunOptions, 2> speakers_for(const views::ChatRequest& request) const;
    void start(views::ChatRequest::Form form);
    void set_status(const QString& text);
    void follow_sources();
    void clear();
    void unload();

    views::Document* document_;
    std::pair<std::string, std::string> sources_; ///< The open model, or else the run with a result.
    std::array<RunOptions, 2> speakers_;
    views::ChatRequest::Form form_{};
    std::shared_ptr<Inbox> inbox_;
    std::shared_ptr<std::mutex> memory_ = std::make_shared<std::mutex>(); ///< The job holds it while it has models.
    JobRunner runner_;
};

} // namespace vernier::workbench
