#include "engine/library/options.h"

#include "engine/core/strings.h"
#include "engine/options/option_table.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier::nn {

RunOptions run_options(const Options& options, const std::vector<std::string_view>& taken) {
    Options flags;
    for (const auto& [given, value] : options) {
        std::string key = given;
        std::ranges::replace(key, '-', '_');
        if (std::ranges::count(taken, key) == 0) {
            throw bad_input("there is no option '{}' here; there are {}", excerpt(given), fmt::join(taken, ", "));
        }
        if (!flags.emplace(key, value).second) {
            throw bad_input("the option {} is given twice", key);
        }
    }
    RunOptions settings;
    apply_flags(settings, flags);
    return settings;
}

} // namespace vernier::nn
