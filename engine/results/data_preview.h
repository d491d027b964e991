#pragma once

#include "engine/core/shape.h"
#include "engine/data/data_findings.h"
#include "engine/data/records/layout.h"
#include "engine/data/records/record.h"
#include "engine/data/row_stats.h"
#include "engine/formats/json.h"
#include "engine/formats/report/document.h"
#include "engine/nn/network/shapes.h"

#include <utility>

namespace vernier {

/// What a network would be fed. All measured.
struct ArrayPreview {
    struct Input {
        std::string name;
        std::string source;
        std::string element;
        Shape shape;
        double least, most, mean, deviation;
    };

    Index examples = 0;
    Index targets = 0;
    std::vector<Input> inputs;
};

Json arrays_summary(const ArrayPreview& preview);
report::Section arrays_section(const ArrayPreview& preview);

struct ShownRow {
    std::vector<std::int32_t> ids;
    std::vector<std::int32_t> labels;
    std::vector<std::string> pieces; ///< Each token's text, or its id and a space if there is no tokenizer.
    Index lost_tokens = 0;           ///< To truncation.
    std::optional<Answers> answers;  ///< If it is a preference.

    /// Whether the model learns to predict this token.
    [[nodiscard]] bool is_target(std::size_t token) const { return token > 0 && labels[token] != no_label; }
    /// Which answer of a preference begins at this token: "chosen", "rejected" or none.
    [[nodiscard]] std::string_view answer_at(std::size_t token) const {
        return !answers                                   ? ""
               : std::cmp_equal(token, answers->rejected) ? "rejected"
               : std::cmp_equal(token, answers->chosen)   ? "chosen"
                                                          : "";
    }
};

/// What a model would learn from a file. It is a plain value, which refers to no file.
struct DataPreview {
    std::string path;
    Layout layout;
    Remarks remarks;
    RowStats stats;
    Index row_tokens = 0;       ///< --seq, as it was settled.
    Index packed_rows = 0;      ///< That --pack would leave.
    std::vector<ShownRow> rows; ///< The first ones.
    /// Why training would refuse the file, or empty. The members above then have what was found until that showed.
    std::string problem;
    std::optional<ArrayPreview> arrays; ///< For a network, in place of all but the path.
    Index files = 1;                    ///< The layout is that of the first, or of the one with the problem.
    DataFindings findings;
    RowForm form = RowForm::Examples;    ///< That it was read in.
    std::vector<std::string> objectives; ///< Those that can learn from it, with the usual one first.
};

} // namespace vernier
