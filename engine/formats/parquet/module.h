#pragma once

// Between Vernier and its module for Parquet, which alone links Arrow. Failures are std::exceptions.

#include <string>

namespace vernier {

class ParquetRows {
public:
    virtual ~ParquetRows() = default;

    /// The next rows, each as a line of JSON. Empty at the end.
    virtual std::string next() = 0;
    [[nodiscard]] virtual double share_read() const = 0;
};

} // namespace vernier

/// The caller owns the result.
extern "C" vernier::ParquetRows* vernier_open_parquet(const char* path);
