#include "app/cli/commands.h"
#include "engine/jobs/job_data.h"

#include <nlohmann/json.hpp>

namespace vernier::cli {

Report data_command(const Arguments& arguments, Monitor& monitor) {
    JobOptions options = arguments.options;
    require_data(options);
    Model model(options.model, monitor);
    const JobData data = read_job_data(options, model, monitor);
    Json rows = Json::array();
    for (Index i = 0; i < std::min(data.rows.size(), arguments.shown_rows.value_or(data.rows.size())); ++i) {
        const Row row = data.rows[i];
        rows.push_back({{"ids", row.ids}, {"labels", row.labels}});
    }
    return {{{"rows", rows}}, fmt::format("{} rows\n", data.rows.size())};
}

} // namespace vernier::cli
