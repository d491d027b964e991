#include "engine/tools/checks/selftest_file.h"

#include "engine/formats/card_file.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

using Verdict = CaseResult::Verdict;

Json json_of(const SelfTestRow& row) {
    return {{"variant", row.variant},
            {"case", row.name},
            {"verdict", name_of(row.result.verdict)},
            {"detail", row.result.detail}};
}

} // namespace

Json selftest_summary(const SelfTestReport& report) {
    Json problems = Json::array();
    for (const SelfTestRow& row : report.rows) {
        if (row.result.verdict != Verdict::Passed) {
            problems.push_back(json_of(row));
        }
    }
    return {{"device", report.device},
            {"variants", report.variants},
            {"passed", report.count(Verdict::Passed)},
            {"failed", report.count(Verdict::Failed)},
            {"unsupported", report.count(Verdict::Unsupported)},
            {"warnings", report.warnings},
            {"problems", problems}};
}

Json selftest_in_full(const SelfTestReport& report) {
    Json file = selftest_summary(report);
    file["format"] = selftest_format;
    file["version"] = selftest_version;
    file["basis"] = "measured";
    file["description"] = report.spec.description;
    file["card"] = report.spec.card ? Json::parse(card_text(*report.spec.card)) : Json();
    for (const SelfTestRow& row : report.rows) {
        file["rows"].emplace_back(json_of(row))["share_of_tolerance"] = row.result.error;
    }
    return file;
}

} // namespace vernier
