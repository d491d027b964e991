#pragma once

// Excel's workbooks (ECMA-376), through libzip and expat. Debian 12 has no library that reads them.

#include "engine/formats/block_reader.h"

namespace vernier {

inline constexpr std::string_view zip_magic = "PK\x03\x04";

class Workbook {
public:
    struct Sheet {
        std::string name;
        std::string part;
        bool is_hidden = false;
    };

    /// Throws an Error if the archive is no workbook.
    explicit Workbook(const fs::path& path);

    /// In the order of their tabs. There is at least one.
    [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }
    /// A row for each of the sheet's, with every value in quotes. A number has Excel's 15 digits, a date is in ISO
    /// 8601, and a formula is its stored result. An error like #N/A is an empty cell. Memory does not grow with the
    /// sheet, but for 8 bytes a distinct text.
    [[nodiscard]] BlockReader as_csv(const Sheet& sheet) const { return open_(sheet); }

private:
    std::vector<Sheet> sheets_;
    std::function<BlockReader(const Sheet&)> open_;
};

} // namespace vernier
