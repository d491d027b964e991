#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/files.h"

#include <optional>

namespace vernier {

/// The bytes of a data file, which can be read more than once. A pipe is therefore copied first: to memory if it is
/// short, and otherwise to a temporary file.
class DataSource {
public:
    DataSource(fs::path path, Monitor& monitor);

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] Index size() const { return size_; }

    /// The block that starts at `offset`. Empty at the end.
    [[nodiscard]] std::string block_at(Index offset) const;
    /// The SHA-256 of all of it.
    [[nodiscard]] std::string digest(Monitor& monitor) const;
    /// Throws an Error if the file has been written to since it was opened.
    void require_unchanged() const;

private:
    void copy_pipe(Monitor& monitor);

    fs::path path_;
    std::optional<File> file_;
    std::string content_; ///< If there is no file.
    Index size_ = 0;
    std::optional<fs::file_time_type> written_;
};

} // namespace vernier
