#pragma once

#include "engine/core/index.h"
#include "engine/formats/json.h"
#include "engine/formats/report/document.h"

namespace vernier {

/// A short run at one learning rate. All measured.
struct RateTrial {
    double lr = 0;
    Index round = 0; ///< From 1.
    Index steps = 0;
    std::vector<double> losses; ///< Of each step.
    double validation_loss = 0; ///< Its lowest. Infinite if it diverged.
};

struct RateSearch {
    double lr = 0; ///< The winner.
    double usual_lr = 0;
    Index run_steps = 0; ///< Of the run that it is for.
    double seconds = 0;
    std::vector<RateTrial> trials;
};

Json rate_summary(const RateSearch& search);
report::Section rate_section(const RateSearch& search);

} // namespace vernier
