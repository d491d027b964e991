#pragma once

#include "engine/formats/json.h"
#include "engine/formats/report/document.h"
#include "engine/options/options.h"
#include "engine/tools/tuning/lone_kernel.h"

namespace vernier {

/// Each list is as the user typed it, with commas. An empty one stands for the usual items, or for a model's own.
struct SweepRequest {
    std::string sizes;
    std::string layouts;
    std::string types;
    std::string providers;
    std::string kinds; ///< Of "dense", "batched" and "sparse".
    std::optional<Index> batches;
};

struct SweepRow {
    ProductCase product;
    std::string provider;
    std::string note; ///< The kernel in words, or why there is none.
    bool emulated = false;
    std::optional<Timing> timing;
    double against_best = 0; ///< The time of the fastest dense product of this size and type, over its own.
};

struct Sweep {
    DeviceSpec device;
    std::vector<SweepRow> rows;
};

/// Times matrix products on the device of the options, with their providers in turns. If the options name a model, the
/// products are those of its training step.
Sweep sweep_gemm(const RunOptions& options, const SweepRequest& request, Monitor& monitor);

report::Section sweep_section(const Sweep& sweep);
Json sweep_summary(const Sweep& sweep);

} // namespace vernier
