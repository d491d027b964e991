#pragma once

#include "engine/core/shape.h"
#include "engine/formats/json.h"
#include "engine/formats/report/document.h"
#include "engine/nn/network/shapes.h"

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

} // namespace vernier
