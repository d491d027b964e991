#include "app/cli/commands.h"
#include "app/cli/sections.h"
#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/options/option_subsets.h"
#include "engine/tools/data_preview.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstdio>

#include <unistd.h>

namespace vernier::cli {
namespace {

/// The prompt of a preference, and one of its answers. Null if it lacks that.
Json sequence_of(const ShownRow& row, Index first, Index end) {
    const auto with_prompt = [&](std::vector<std::int32_t> tokens) {
        tokens.resize(end);
        tokens.erase(tokens.begin() + row.answers.value_or(Answers{}).chosen, tokens.begin() + first);
        return tokens;
    };
    return first < end ? Json{{"ids", with_prompt(row.ids)}, {"labels", with_prompt(row.labels)}} : Json();
}

Json json_of(const DataPreview& preview) {
    const auto& [path, layout, remarks, stats, row_tokens, packed_rows, shown, problem, arrays, files, findings, form,
                 objectives] = preview;
    Json rows = Json::array();
    for (const ShownRow& row : shown) {
        rows.push_back({{"ids", row.ids}, {"labels", row.labels}});
        if (row.answers) {
            rows.back().update({{"chosen", sequence_of(row, row.answers->chosen, row.answers->rejected)},
                                {"rejected", sequence_of(row, row.answers->rejected, std::ssize(row.ids))}});
        }
    }
    Json columns = Json::object();
    for (const auto& [part, column] : layout.columns_found()) {
        columns[std::string(name_of(part))] = column;
    }
    Json bad_rows = Json::array();
    for (const BadRow& row : remarks.first_bad_rows) {
        bad_rows.push_back({{"line", row.line}, {"cause", row.cause}, {"text", row.excerpt}});
    }
    Json report{
        {"format", layout.format()},
        {"shape", layout.mapping.shape != nullptr ? Json(layout.mapping.shape->name) : Json()},
        {"columns", columns},
        {"unread_columns", layout.unread_columns()},
        {"row_count", stats.rows},
        {"tokens", stats.tokens},
        {"targets", stats.targets},
        {"rows_without_targets", stats.idle_rows},
        {"seq", row_tokens},
        {"lengths",
         {{"shortest", stats.length_at(0)},
          {"median", stats.length_at(0.5)},
          {"p95", stats.length_at(0.95)},
          {"longest", stats.length_at(1)}}},
        {"truncated", {{"rows", stats.lost.rows}, {"tokens", stats.lost.tokens}, {"targets", stats.lost.targets}}},
        {"left_out", stats.lost.left_out},
        {"continued", stats.continued},
        {"dropped_reasoning", remarks.dropped_reasoning},
        {"undesirable", remarks.undesirable},
        {"ties", remarks.ties},
        {"objectives", objectives},
        {"packed_rows", packed_rows},
        {"bad_row_count", remarks.bad_rows},
        {"bad_rows", bad_rows},
        {"files", files},
        {"duplicates", findings.duplicates.count},
        {"conflicts", findings.conflicts.count},
        {"overlap", findings.overlap.count},
        {"empty_replies", remarks.empty_answers},
        {"lopsided", findings.lopsided},
        {"findings", findings.describe()},
        {"digest", stats.digest}};
    report["rows"] = std::move(rows);
    return report;
}

/// Control characters are spelled out, so that a file cannot drive the terminal and its line ends can be seen.
std::string visible(std::string_view text) {
    std::string shown;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        if (const std::size_t known = std::string_view("\n\r\t").find(text[i]); known != std::string_view::npos) {
            shown += {'\\', "nrt"[known]};
        } else if (byte < 0x20 || byte == 0x7F) {
            shown += fmt::format("\\x{:02x}", byte);
        } else if (byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0) {
            shown += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++i]));
        } else {
            shown += text[i];
        }
    }
    return shown;
}

std::string line(std::string_view label, std::string_view text) {
    return fmt::format("  {:<11} {}\n", label, visible(text));
}

std::string describe_layout(const Layout& layout) {
    std::string format(layout.format());
    if (layout.header.is_sheet) {
        format += fmt::format(", with the header in row {}", layout.header.line);
    } else if (layout.kind == Layout::Kind::Table && !layout.header.dialect.has_columns) {
        format += fmt::format(", with one column and the header on line {}", layout.header.line);
    } else if (layout.kind == Layout::Kind::Table) {
        format += fmt::format(", with '{}' between cells and the header on line {}", layout.header.dialect.delimiter,
                              layout.header.line);
    }
    std::string text = line("format", format);
    if (const RecordShape* shape = layout.mapping.shape) {
        text += line("shape",
                     fmt::format("{}{}", shape->name, layout.has_conversations ? ", through the chat template" : ""));
        text += layout.user.text().empty()
                    ? line("columns", to_string(layout.columns_found()))
                    : line("user", layout.user.text()) + line("assistant", layout.assistant.text());
    }
    const std::vector<std::string> unread = layout.unread_columns();
    return unread.empty() ? text : text + line("not read", fmt::format("{}", fmt::join(unread, ", ")));
}

std::string describe_counts(const DataPreview& preview) {
    const RowStats& stats = preview.stats;
    std::string text =
        line("rows", fmt::format("{} of at most {} tokens, {} of them with no targets", format_count(stats.rows),
                                 preview.row_tokens, format_count(stats.idle_rows)));
    text += line("tokens",
                 fmt::format("{}, of which {} are targets", format_count(stats.tokens), format_count(stats.targets)));
    if (preview.layout.kind == Layout::Kind::Text) {
        return text;
    }
    text += line("lengths", fmt::format("{} to {}; half are at most {}, and 95% at most {}", stats.length_at(0),
                                        stats.length_at(1), stats.length_at(0.5), stats.length_at(0.95)));
    text += line("truncation", stats.lost.rows > 0 ? describe_truncation(stats) : "none");
    if (stats.continued > 0) {
        text += line("continued", fmt::format("{} texts go on in the next row", format_count(stats.continued)));
    }
    if (const Index dropped = preview.remarks.dropped_reasoning; dropped > 0) {
        text += line("reasoning",
                     fmt::format("the template keeps that of {} replies from being learned", format_count(dropped)));
    }
    if (preview.form == RowForm::Verdicts) {
        text += line("labels", fmt::format("{} desirable and {} undesirable", format_count(stats.rows - stats.rejected),
                                           format_count(stats.rejected)));
    }
    if (preview.layout.form() != RowForm::Examples) {
        text += line("objectives", fmt::format("{} by default, or {}", preview.objectives.front(),
                                               fmt::join(std::span(preview.objectives).subspan(1), ", ")));
    }
    if (preview.form != RowForm::Examples) {
        return text;
    }
    return text +
           line("packing", fmt::format("records are never padded; --pack would join them into {} rows, for fewer steps",
                                       format_count(preview.packed_rows)));
}

/// The brackets show the mask where there is no colour.
std::string render(const ShownRow& row, bool in_colour) {
    const std::string_view open = in_colour ? "\x1b[1;36m«" : "«";
    const std::string_view close = in_colour ? "»\x1b[0m" : "»";
    std::string text = "  ";
    for (std::size_t i = 0; i < row.ids.size(); ++i) {
        const std::string_view answer = row.answer_at(i);
        const bool is_last = i + 1 == row.ids.size() || !row.answer_at(i + 1).empty();
        text += answer.empty() ? "" : fmt::format("\n {}:\n  ", answer);
        text += row.is_target(i) && (!row.is_target(i - 1) || !answer.empty()) ? open : "";
        text += visible(row.pieces[i]);
        text += row.is_target(i) && (is_last || !row.is_target(i + 1)) ? close : "";
        text += row.pieces[i].ends_with('\n') && !is_last ? "\n  " : "";
    }
    return text + "\n";
}

std::string describe_rows(const std::vector<ShownRow>& rows) {
    const bool in_colour = isatty(STDOUT_FILENO) == 1 && !environment("NO_COLOR") && environment("TERM") != "dumb";
    std::string text = rows.empty()           ? ""
                       : rows.front().answers ? "\nAn answer is judged by what is «in these brackets».\n"
                                              : "\nThe model learns to write what is «in these brackets».\n";
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const ShownRow& row = rows[i];
        text += fmt::format("\nrow {}: {} tokens, {} targets{}\n{}", i + 1, row.ids.size(),
                            Row{row.ids, row.labels}.targets(),
                            row.lost_tokens > 0 ? fmt::format("; {} more were truncated", row.lost_tokens) : "",
                            render(row, in_colour));
    }
    return text;
}

std::string describe_bad_rows(const Remarks& remarks) {
    if (remarks.bad_rows == 0) {
        return "";
    }
    std::string text = fmt::format("\nbad records: {}\n", format_count(remarks.bad_rows));
    for (const BadRow& row : remarks.first_bad_rows) {
        text += fmt::format("  {}: {}\n    {}\n", row.place, visible(row.cause), visible(row.excerpt));
    }
    const Index unlisted = remarks.bad_rows - std::ssize(remarks.first_bad_rows);
    return unlisted > 0 ? text + fmt::format("  and {} more\n", format_count(unlisted)) : text;
}

std::string describe(const DataPreview& preview) {
    std::string findings;
    for (const std::string& sentence : preview.findings.describe()) {
        findings += line(findings.empty() ? "findings" : "", sentence);
    }
    return fmt::format("{}\n{}{}{}{}{}{}", visible(preview.path),
                       preview.files > 1
                           ? line("files", fmt::format("{}, of which this describes the first's format", preview.files))
                           : "",
                       describe_layout(preview.layout), describe_counts(preview), findings, describe_rows(preview.rows),
                       describe_bad_rows(preview.remarks));
}

} // namespace

Report data_command(const Arguments& arguments, Monitor& monitor) {
    constexpr Index usual_rows = 3;
    const Index rows = arguments.shown_rows.value_or(arguments.json ? std::numeric_limits<Index>::max() : usual_rows);
    const DataPreview preview = preview_data(with_runs_chat(arguments.options), monitor, {rows, !arguments.json});
    if (preview.arrays && arguments.shown_rows) {
        throw bad_input("--rows applies only to a language model, and this is a graph file");
    }
    if (preview.arrays) {
        return {arrays_summary(*preview.arrays), text_of(arrays_section(*preview.arrays))};
    }
    Report report = arguments.json ? Report(json_of(preview), "") : Report(Json(), describe(preview));
    if (preview.problem.empty()) {
        return report;
    }
    // Seeing the bad rows is how a user mends them, so they are shown before the refusal.
    if (preview.stats.records + preview.remarks.bad_rows > 0) {
        std::fputs((arguments.json ? report.json + "\n" : report.text).c_str(), stdout);
        std::fflush(stdout);
    }
    throw bad_input("{}", preview.problem);
}

} // namespace vernier::cli
