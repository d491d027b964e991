#pragma once

#include "engine/io/dataset.h"
#include "engine/jobs/footprint.h"
#include "engine/jobs/options.h"
#include "engine/models/model.h"

namespace vernier {

/// What a job has read of the user's data.
struct JobData {
    Dataset rows;
    InputSizes sizes;
    /// Of every row's ids and labels, held-out ones too. A resumed run must find the same.
    std::string digest;
    /// Files, by name, that a model trained on these rows must have in place of its source's.
    std::map<std::string, std::string> companions;
};

/// Reads the data if the options name any, and settles their --seq.
JobData read_job_data(JobOptions& options, Model& model, Monitor& monitor);

/// Throws an Error unless the options name a data file.
void require_data(const JobOptions& options);

} // namespace vernier
