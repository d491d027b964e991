#pragma once

#include "engine/train/train.h"

#include <cstdio>

#include <vernier/train.h>

namespace vernier::nn {

/// Throws an Error that names an option which is not among the keys that are `taken`, or whose value is wrong.
RunOptions run_options(const Options& options, const std::vector<std::string_view>& taken);

/// A library shows no progress, but must not swallow a warning.
class Warnings final : public TrainMonitor {
public:
    void warn(const std::string& message) override { std::fprintf(stderr, "vernier: warning: %s\n", message.c_str()); }
};

} // namespace vernier::nn
