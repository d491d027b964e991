#pragma once

#include "engine/data/dataset.h"
#include "engine/data/records/record.h"
#include "engine/data/records/record_encoder.h"

namespace vernier {

/// The tokens of a file, or of a stretch of one.
struct Tokenized {
    Dataset data;
    Remarks remarks;
};

/// Tokenizes a file on many threads, in memory that does not grow with it. `take` gets its stretches in order, on the
/// calling thread, and together they do not depend on the number of threads.
void tokenize_file(const DataSource& source, const Tokenizing& how, Index threads,
                   const std::function<void(const Tokenized&)>& take, Monitor& monitor);

/// How much of the file's text that has in memory at once.
Index bytes_in_flight(const DataSource& source, Index threads);

} // namespace vernier
