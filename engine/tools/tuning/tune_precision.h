#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/json.h"
#include "engine/options/options.h"
#include "engine/precision/error_model.h"
#include "engine/precision/policy.h"
#include "engine/results/precision_search.h"

namespace vernier {

/// Searches for the best policy within the options' error and budget. The options' own policy competes, and its
/// pins are kept in every other. Throws an Error, which says how near it came, if there is none. With a size and no
/// error, it is tune_bits().
SearchResult tune_precision(const RunOptions& options, Monitor& monitor);

/// Everything but the policies.
Json json_of(const SearchResult& result);

} // namespace vernier
