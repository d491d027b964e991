#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vernier::fuzz {

/// One kind of file, and all that Vernier does with it before any long work. Where that takes two files, or a file and
/// a text, an input is the first, a zero byte, and the second.
struct Reader {
    std::string_view name;
    std::vector<std::string> (*samples)(); ///< Inputs that it accepts.
    void (*read)(std::string_view input);

    /// False if the input is refused with an Error. Any other exception is a fault, and passes through.
    [[nodiscard]] bool accepts(std::string_view input) const;
};

const std::vector<Reader>& readers();

} // namespace vernier::fuzz
