#pragma once

// Cuts JSON into records without parsing it, so that a bad record spoils no other. `text` must outlive the reader.

#include "engine/data/records/record.h"
#include "engine/data/records/text_reader.h"

namespace vernier {

/// Each line that is not blank.
RecordReader json_lines(TextReader& text);

/// The items of one array, or else objects that follow each other, over any number of lines.
RecordReader json_items(TextReader& text);

} // namespace vernier
