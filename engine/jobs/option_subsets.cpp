#include "engine/jobs/option_subsets.h"

namespace vernier {
namespace {

void copy(const OptionSpec& spec, const JobOptions& from, JobOptions& to) {
    std::visit([&](auto member) { to.*member = from.*member; }, spec.member);
}

} // namespace

JobOptions only(const JobOptions& options, const OptionGroups& groups) {
    JobOptions chosen;
    for (const OptionSpec& spec : option_table()) {
        if (spec.is_in(groups)) {
            copy(spec, options, chosen);
        }
    }
    return chosen;
}

JobOptions without_data(JobOptions options) {
    for (const OptionSpec& spec : option_table()) {
        const bool shapes_the_plan = spec.key == "seq" || spec.key == "pack";
        if ((spec.is_in({OptionGroup::Data}) || spec.key == "val_data") && !shapes_the_plan) {
            copy(spec, {}, options);
        }
    }
    return options;
}

} // namespace vernier
