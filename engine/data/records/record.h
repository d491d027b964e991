#pragma once

#include "engine/core/index.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace vernier {

/// A record as it was cut out of its file. That is quick, and leaves parsing to the threads that tokenize.
struct RawRecord {
    Index line = 0;                 ///< Where it starts.
    Index item = 0;                 ///< From 1, in a JSON array, whose records may all share a line. Otherwise 0.
    std::string text;               ///< As the file has it.
    std::vector<std::string> cells; ///< Of a table.
    std::string fault;              ///< Why it is bad, if cutting it out showed that already.

    /// "line 7", or "line 1, record 7".
    [[nodiscard]] std::string place() const {
        return "line " + std::to_string(line) + (item > 0 ? ", record " + std::to_string(item) : "");
    }
};

/// Gives a file's records in order. Throws an Error if it cannot tell where the next one starts.
using RecordReader = std::function<std::optional<RawRecord>()>;

} // namespace vernier
