#pragma once

// The records of a TensorBoard event file. A file is its header and then any number of the others.

#include "engine/core/index.h"

#include <string>
#include <string_view>
#include <vector>

namespace vernier::tensorboard {

struct Scalar {
    std::string tag;
    double value;
};

std::string header_record();
std::string scalars_record(Index step, const std::vector<Scalar>& scalars);

} // namespace vernier::tensorboard
