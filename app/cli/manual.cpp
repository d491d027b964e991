#include "app/cli/manual.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

namespace vernier::cli {
namespace {

struct Command {
    std::string words; ///< "tune kernels"
    const CLI::App* app;
};

std::vector<const CLI::App*> subcommands_of(const CLI::App& app) {
    return app.get_subcommands([](const CLI::App* /*each*/) { return true; });
}

/// The program itself is the first, with no words.
std::vector<Command> commands_of(const CLI::App& app, const std::string& words = "") {
    std::vector<Command> all{{words, &app}};
    for (const CLI::App* inner : subcommands_of(app)) {
        std::ranges::move(commands_of(*inner, (words.empty() ? "" : words + " ") + inner->get_name()),
                          std::back_inserter(all));
    }
    return all;
}

std::vector<const CLI::Option*> shown_options(const CLI::App& app) {
    return app.get_options([](const CLI::Option* option) { return !option->get_group().empty(); });
}

/// The values that its help lists, like "a|b" or "TEXT:{a,b}", with spaces between them.
std::string choices_of(const CLI::Option& option) {
    std::string text = option.get_type_name();
    if (const std::size_t brace = text.find('{'); brace != std::string::npos) {
        text = text.substr(brace + 1, text.find('}') - brace - 1);
    } else if (text.find('|') == std::string::npos) {
        return "";
    }
    std::ranges::replace_if(text, [](char c) { return c == '|' || c == ','; }, ' ');
    return text;
}

std::string roff(const std::string& text) {
    std::string escaped = "\\&"; // Or a line that begins with a dot would be a request.
    for (const char c : text) {
        escaped += c == '-' ? "\\-" : (c == '\\' ? "\\e" : std::string(1, c));
    }
    return escaped;
}

std::string entry_of(const CLI::Option& option) {
    std::string value = choices_of(option);
    std::ranges::replace(value, ' ', '|');
    const bool takes_value = option.nonpositional() && option.get_expected_min() > 0;
    return fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(option.get_name()),
                       roff(takes_value && value.empty() ? "VALUE" : value), roff(option.get_description()));
}

} // namespace

std::string manual_page(const CLI::App& program) {
    std::string page =
        fmt::format(".TH VERNIER 1 \"\" \"Vernier {}\"\n.SH NAME\nvernier \\- plan, train, tune and export models\n"
                    ".SH SYNOPSIS\n.B vernier\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n{}\n"
                    "A value in brackets is the default.\n.SH COMMANDS\n",
                    VERNIER_VERSION, roff(program.get_description()));
    for (const auto& [words, app] : commands_of(program)) {
        if (!subcommands_of(*app).empty()) {
            continue;
        }
        page += fmt::format(".SS vernier {}\n{}.\n", words, roff(app->get_description()));
        for (const CLI::Option* option : shown_options(*app)) {
            page += option == app->get_help_ptr() ? "" : entry_of(*option);
        }
    }
    return page + fmt::format(".SH EXIT STATUS\n{}\n.SH SEE ALSO\nThe manual is in share/doc/vernier, beside bin.\n",
                              roff(program.get_footer()));
}

std::string bash_completion(const CLI::App& program) {
    std::string values;
    std::string words;
    for (const auto& [name, app] : commands_of(program)) {
        std::vector<std::string> offered;
        std::ranges::transform(subcommands_of(*app), std::back_inserter(offered), &CLI::App::get_name);
        const bool is_complete = offered.empty();
        for (const CLI::Option* option : shown_options(*app)) {
            offered.insert(offered.end(), option->nonpositional() ? 1 : 0, option->get_name());
            if (const std::string choices = choices_of(*option); !choices.empty()) {
                values += fmt::format("    \"{} \"*\"{} \") words=\"{}\" ;;\n", name, option->get_name(), choices);
            }
        }
        // What is no option is a path, which the shell completes by itself.
        words += fmt::format("    \"{}{}\"{}) {}words=\"{}\" ;;\n", name, name.empty() ? "" : " ",
                             is_complete ? "*" : "", is_complete ? "[[ $2 == -* ]] && " : "", fmt::join(offered, " "));
    }
    return fmt::format(R"(_vernier() {{
    local before=${{COMP_WORDS[*]:1:COMP_CWORD-1}} words=
    before=${{before% =}} # Bash makes three words of --option=value.
    case "${{before:+$before }}" in
{}{}    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _vernier vernier
)",
                       values, words);
}

} // namespace vernier::cli
