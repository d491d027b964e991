#pragma once

// The data of a job whose model is a network.

#include "engine/jobs/data/job_data.h"

namespace vernier {

/// Throws an Error if an option is set that this network has no use for, like those of a language model.
void refuse_idle_options(const JobOptions& options, const network::ShapedNetwork& network);

/// Reads the arrays if the options name any, and settles their paths.
JobData read_example_data(JobOptions& options, const network::ShapedNetwork& network);

/// For timing: normal floats, and classes that are equally likely.
Dataset random_examples(const network::ShapedNetwork& network, Index count, RandomKey key);

} // namespace vernier
