#pragma once

#include "engine/formats/json.h"
#include "engine/formats/report/document.h"
#include "engine/options/options.h"
#include "engine/tools/tuning/lone_kernel.h"

namespace vernier {

/// Each text is as the user typed it, and is empty for a model.
struct LayoutRequest {
    std::string size;
    std::string layout;
    std::string type;
    bool measures = false; ///< Whether each change is also timed.
};

/// One change to a product, which leaves what it computes as it is.
struct LayoutChange {
    enum class Kind : std::uint8_t { Padding, Transposing, Panels };

    Kind kind = Kind::Padding;
    ProductCase to;
    Index extra_bytes = 0;
    double predicted_gain = 1; ///< The product's time without it, over that with it.
    std::optional<double> measured_gain;
    bool is_applied = false; ///< By the compiler, in this plan.
};

struct AdvisedProduct {
    PlannedProduct planned; ///< As it would be with no change.
    double share = 1;       ///< Of the time of all the products, predicted.
    std::vector<LayoutChange> changes;
};

struct LayoutAdvice {
    DeviceSpec device;
    std::vector<AdvisedProduct> products;
};

/// For one product, or for those of a model's training step if the options name one. Unless it measures, it needs no
/// device, so it can advise for a --target.
LayoutAdvice advise_layout(const RunOptions& options, const LayoutRequest& request, Monitor& monitor);

report::Section advice_section(const LayoutAdvice& advice);
Json advice_summary(const LayoutAdvice& advice);

} // namespace vernier
