#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/xlsx.h"

#include <optional>

namespace vernier {

/// The text of a data file, which can be read more than once. A pipe is therefore copied first: to memory if it is
/// short, and otherwise to a temporary file. A compressed file is unpacked as it is read, a sheet becomes CSV, and
/// Parquet becomes JSONL.
class DataSource {
public:
    enum class Container : std::uint8_t { Plain, Compressed, Workbook, Parquet };

    /// Of a workbook, it takes the sheet of that name, or else the first that is shown.
    DataSource(fs::path path, Monitor& monitor, const std::string& sheet = "");

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] Container container() const { return container_; }
    /// Of the text. If that is not the file itself and is large, this is only a lower bound.
    [[nodiscard]] Index size() const { return text_bytes_; }

    /// From the start. The source must outlive it.
    [[nodiscard]] BlockReader open() const;
    /// The SHA-256 of the file, and of which sheet is read.
    [[nodiscard]] std::string digest(Monitor& monitor) const;
    /// Throws an Error if the file has been written to since it was opened.
    void require_unchanged() const;

private:
    void copy_pipe(Monitor& monitor);
    void find_container(const std::string& sheet, Monitor& monitor);
    void choose_sheet(const std::vector<Workbook::Sheet>& sheets, const std::string& name, Monitor& monitor);
    [[nodiscard]] BlockReader open_file() const;

    fs::path path_;
    std::optional<File> file_;
    std::string content_; ///< If there is no file.
    Index file_bytes_ = 0;
    Index text_bytes_ = 0;
    std::optional<fs::file_time_type> written_; ///< Empty for a pipe.
    Container container_ = Container::Plain;
    std::optional<Workbook> workbook_;
    Workbook::Sheet sheet_;
};

/// Below this, a text is tokenized in about the time that the tokenizer takes to load.
inline constexpr Index large_text_bytes = 2 << 20;

/// In lower case, with its dot, and before any of a compression.
std::string data_extension(const fs::path& path);

} // namespace vernier
