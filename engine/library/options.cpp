#include "engine/library/options.h"

#include "engine/core/strings.h"
#include "engine/jobs/option_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace vernier::nn {

JobOptions job_options(const Options& options, const std::vector<std::string_view>& taken) {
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
    JobOptions job;
    apply_flags(job, flags);
    return job;
}

} // namespace vernier::nn
