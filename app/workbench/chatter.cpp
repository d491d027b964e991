#include "app/workbench/chatter.h"

#include "engine/options/option_subsets.h"
#include "engine/tools/generation/chat.h"
#include "views/engine_words.h"
#include "views/qt_string.h"

namespace vernier::workbench {

using views::ChatLog;
using views::ChatRequest;
using views::Speaker;

struct Chatter::Inbox {
    std::mutex mutex;
    std::optional<std::string> message;

    void put(std::string next) {
        const std::scoped_lock lock(mutex);
        message = std::move(next);
    }

    std::optional<std::string> take() {
        const std::scoped_lock lock(mutex);
        return std::exchange(message, {});
    }
};

/// The job's side.
class Chatter::Talk {
public:
    Talk(std::array<RunOptions, 2> speakers, ChatRequest::Form form, std::vector<ChatLog::Turn> earlier,
         JobMonitor& monitor)
        : speakers_(std::move(speakers)), form_(form), earlier_(std::move(earlier)), monitor_(&monitor) {
        if (form_ == ChatRequest::Form::AsTuned) {
            const bool chats =
                takes_chats(speakers_[speakers_[views::Tuned].model.empty() ? views::Base : views::Tuned], monitor);
            form_ = chats ? ChatRequest::Form::Conversation : ChatRequest::Form::Text;
        }
    }

    /// One's failure leaves the other's reply: there may be memory for only one.
    void answer(const std::string& message) {
        for (const Speaker speaker : {views::Tuned, views::Base}) {
            QString note;
            try {
                note = speakers_.at(speaker).model.empty() ? QString() : describe(reply_of(speaker, message));
            } catch (const Error& error) {
                monitor_->throw_if_stopped();
                note = views::in_windows_words(error.what());
            }
            edit([speaker, note](ChatLog& log) { log.turns.back().notes.at(speaker) = note; });
            monitor_->throw_if_stopped();
        }
        edit([](ChatLog& log) { log.is_answering = false; });
    }

private:
    void edit(const std::function<void(ChatLog&)>& change) {
        monitor_->show([change](views::Document& document) {
            document.chat.edit([&](ChatLog& log) {
                log.status.clear();
                change(log);
            });
        });
    }

    Generation reply_of(Speaker speaker, const std::string& message) {
        const OutputSink write = [this, speaker](std::string_view piece) {
            edit([speaker, text = views::qt(piece)](ChatLog& log) { log.turns.back().replies.at(speaker) += text; });
        };
        if (form_ == ChatRequest::Form::Conversation) {
            return chat_of(speaker).reply_to(message, write).reply;
        }
        RunOptions options = speakers_.at(speaker);
        options.chat_template = options.system = options.template_var = options.date = {};
        options.raw = form_ == ChatRequest::Form::Text;
        (options.raw ? options.prompt : options.ids) = message;
        return generate(options, *monitor_, write);
    }

    Chat& chat_of(Speaker speaker) {
        std::unique_ptr<Chat>& chat = chats_.at(speaker);
        if (!chat) {
            chat = std::make_unique<Chat>(speakers_.at(speaker), *monitor_);
            for (const ChatLog::Turn& turn : earlier_) {
                if (const QString& reply = turn.replies.at(speaker); !reply.isEmpty()) {
                    chat->recall(turn.message.toStdString(), reply.toStdString());
                }
            }
        }
        return *chat;
    }

    static QString describe(const Generation& reply) {
        QStringList parts{tr("%n token(s)", nullptr, static_cast<int>(reply.ids.size()))};
        if (const std::optional<double> rate = reply.tokens_per_second()) {
            parts << tr("%1 tokens/s").arg(*rate, 0, 'f', 0);
        }
        if (reply.end != Generation::End::StopId) {
            parts << (reply.end == Generation::End::Stopped ? tr("stopped") : tr("cut at the longest reply"));
        } else if (reply.ids.size() == 1) {
            parts << tr("it ended its reply at once");
        }
        return parts.join(" · ");
    }

    std::array<RunOptions, 2> speakers_;
    ChatRequest::Form form_;
    std::vector<ChatLog::Turn> earlier_;
    JobMonitor* monitor_;
    std::array<std::unique_ptr<Chat>, 2> chats_;
};

Chatter::Chatter(views::Document& document) : document_(&document), runner_(document) {
    connect(&document.requests, &views::Requests::say, this, &Chatter::say);
    connect(&document.requests, &views::Requests::new_chat, this, &Chatter::clear);
    connect(&document.requests, &views::Requests::hush, &runner_, &JobRunner::request_stop);
    connect(&runner_, &JobRunner::progressed, this, &Chatter::set_status);
    connect(&runner_, &JobRunner::warned, this, [this](const QString& message) { Q_EMIT warned(message); });
    connect(&runner_, &JobRunner::failed, this, [this](const Failure& failure) {
        document_->chat.edit([&](ChatLog& log) {
            log = {std::move(log.turns), false, failure.stopped ? QString() : views::in_windows_words(failure.message)};
        });
    });
    document.model.watch(this, &Chatter::follow_sources);
    document.run.watch(this, &Chatter::follow_sources);
}

void Chatter::follow_sources() {
    const views::ShownRun& run = *document_->run;
    const auto sources =
        run.has_result ? std::pair(std::string(), run.folder) : std::pair(*document_->model, std::string());
    if (std::exchange(sources_, sources) != sources) {
        clear();
    }
}

void Chatter::clear() {
    unload();
    document_->chat.set({});
}

void Chatter::unload() {
    runner_.abandon();
    document_->chat.edit([](ChatLog& log) { log = {std::move(log.turns)}; });
}

JobRunner::Work Chatter::once_unloaded(JobRunner::Work work) {
    unload();
    return [memory = memory_, work = std::move(work)](JobMonitor& monitor) {
        std::unique_lock<std::mutex>{*memory}.unlock();
        return work(monitor);
    };
}

void Chatter::set_status(const QString& text) {
    document_->chat.edit([&](ChatLog& log) { log.status = text; });
}

std::array<RunOptions, 2> Chatter::speakers_for(const ChatRequest& request) const {
    const views::ShownRun& run = *document_->run;
    RunOptions base =
        only(run.has_result && !document_->is_run_of_open_model() ? run.options : document_->options.read(),
             {OptionGroup::Device, OptionGroup::Seed, OptionGroup::Sampling});
    apply_flags(base, request.flags);
    base.seq.reset(); // That is the length of training's rows.
    RunOptions tuned = base;
    tuned.adapter.clear(); // It is what the run began with.
    tuned.model = sources_.second;
    base.model = !run.has_result ? sources_.first : request.with_base ? run.options.model : "";
    return {base, tuned};
}

void Chatter::say(const QString& message, const ChatRequest& request) {
    try {
        const std::array<RunOptions, 2> speakers = speakers_for(request);
        if (std::exchange(speakers_, speakers) != speakers || request.form != form_ || !runner_.is_busy()) {
            start(request.form);
        }
    } catch (const Error& error) {
        return set_status(views::in_windows_words(error.what()));
    }
    document_->chat.edit([&](ChatLog& log) {
        log.turns.push_back({.message = message, .has_base = !speakers_[views::Base].model.empty()});
        log.is_answering = true;
    });
    inbox_->put(message.toStdString());
}

void Chatter::start(ChatRequest::Form form) {
    unload();
    form_ = form;
    inbox_ = std::make_shared<Inbox>();
    runner_.start([memory = memory_, speakers = speakers_, form, earlier = document_->chat->turns,
                   inbox = inbox_](JobMonitor& monitor) -> QString {
        const std::scoped_lock lock(*memory);
        monitor.throw_if_stopped();
        constexpr double seconds_between_looks = 0.02;
        for (Talk talk(speakers, form, earlier, monitor);; monitor.sleep(seconds_between_looks)) {
            if (const std::optional<std::string> message = inbox->take()) {
                talk.answer(*message);
            }
        }
    });
}

} // namespace vernier::workbench
