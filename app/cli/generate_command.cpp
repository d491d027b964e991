#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/json_optional.h"
#include "engine/formats/text.h"
#include "engine/results/plan_file.h"
#include "engine/tools/generation/chat.h"
#include "engine/tools/generation/generate.h"

#include <nlohmann/json.hpp>

#include <array>

#include <poll.h>
#include <unistd.h>

namespace vernier::cli {
namespace {

/// Prints the output as it comes. When its reader has gone, as `head` does, it asks the job to stop.
class Printer final : public Monitor {
public:
    explicit Printer(Monitor& terminal) : terminal_(&terminal) {}

    void progress(const Progress& progress) override { terminal_->progress(progress); }
    void warn(const std::string& message) override { terminal_->warn(message); }
    void note(const std::string& message) override { terminal_->note(message); }
    [[nodiscard]] bool stop_requested() const override { return unread_ || terminal_->stop_requested(); }

    void print(std::string_view piece) {
        if (!write_stdout(piece)) {
            unread_ = true;
        }
    }

private:
    Monitor* terminal_;
    bool unread_ = false;
};

Json json_of(const Generation& result) {
    constexpr std::array ends{"length", "stop_id", "stopped"};
    return {{"ids", result.ids},
            {"text", or_null(result.text)},
            {"end", ends.at(static_cast<std::size_t>(result.end))},
            {"basis", "measured"},
            {"arithmetic", result.report.plan->is_emulated() ? "emulated" : "native"},
            {"prompt_tokens", result.prompt_tokens},
            {"prefill_seconds", result.prefill_seconds},
            {"tokens_per_second", or_null(result.tokens_per_second())},
            {"peak_resident_bytes", peak_resident_memory()},
            {"plan", plan_summary(result.report)}};
}

std::string describe(const Generation& result) {
    const std::optional<double> rate = result.tokens_per_second();
    return fmt::format("Measured{}: {} prompt tokens in {:.2f} s, then {} new ones{}; peak memory {}",
                       result.report.plan->is_emulated() ? " in emulated arithmetic" : "",
                       format_count(result.prompt_tokens), result.prefill_seconds, format_count(std::ssize(result.ids)),
                       rate ? fmt::format(" at {:.1f} tokens/s", *rate) : "", format_bytes(peak_resident_memory()));
}

/// The next line of the input that is not blank. Empty at its end, or on a request to stop, which a plain read would
/// not notice.
std::optional<std::string> read_message(const Monitor& monitor) {
    constexpr int patience_ms = 100;
    const bool is_typed = isatty(STDIN_FILENO) == 1;
    std::string line;
    std::fputs(is_typed ? "> " : "", stderr);
    for (pollfd input{STDIN_FILENO, POLLIN, 0}; !monitor.stop_requested();) {
        char next = '\n';
        if (poll(&input, 1, patience_ms) <= 0) {
            continue;
        }
        const bool has_ended = read(STDIN_FILENO, &next, 1) <= 0;
        if (next != '\n') {
            line += next;
        } else if (has_ended || !is_blank(line)) {
            return is_blank(line) ? std::nullopt : std::optional(TextDecoder("the input").decode(trimmed(line), true));
        } else {
            std::fputs(is_typed ? "> " : "", stderr);
        }
    }
    return std::nullopt;
}

} // namespace

Report chat_command(const Arguments& arguments, Terminal& terminal) {
    Printer printer(terminal);
    Chat chat(arguments.options, printer);
    const auto print = [&](std::string_view piece) {
        terminal.clear_line();
        if (!arguments.json) {
            printer.print(piece);
        }
    };
    print("");
    Json turns = Json::array();
    while (const std::optional<std::string> message = read_message(printer)) {
        try {
            const Chat::Turn& turn = chat.reply_to(*message, print);
            print("\n");
            if (turn.reply.end == Generation::End::Length) {
                terminal.note(
                    fmt::format("the reply was cut after {} tokens; --max-new allows more", turn.reply.ids.size()));
            }
            Json& told = turns.emplace_back(json_of(turn.reply));
            told.erase("plan");
            told.update({{"message", turn.message}, {"cached_tokens", turn.cached_tokens}});
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput || isatty(STDIN_FILENO) != 1) {
                throw;
            }
            terminal.warn(error.what()); // Whoever is typing can try again.
        }
    }
    Report report({{"turns", turns}}, "");
    report.shortfall = terminal.stop_requested() ? "stopped on request" : "";
    return report;
}

Report generate_command(const Arguments& arguments, Terminal& terminal) {
    Printer printer(terminal);
    const Generation result = generate(arguments.options, printer, [&](std::string_view piece) {
        terminal.clear_line();
        if (!arguments.json) {
            printer.print(piece);
        }
    });
    if (!arguments.json) {
        printer.print("\n");
        terminal.print_line(describe(result));
    }
    Report report(json_of(result), "");
    if (result.end == Generation::End::Stopped && terminal.stop_requested()) {
        report.shortfall = fmt::format("stopped on request after {} new tokens", result.ids.size());
    }
    return report;
}

} // namespace vernier::cli
