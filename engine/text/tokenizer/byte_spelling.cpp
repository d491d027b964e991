#include "engine/text/tokenizer/byte_spelling.h"

#include "engine/formats/text.h"

namespace vernier {

const std::array<std::string, 256>& byte_spellings() {
    static const std::array<std::string, 256> spellings = [] {
        std::array<std::string, 256> table;
        char32_t substitute = 0x100;
        for (char32_t byte = 0; byte < table.size(); ++byte) {
            const bool printable = (byte >= 33 && byte <= 126) || (byte >= 161 && byte != 173);
            append_utf8(table[byte], printable ? byte : substitute++);
        }
        return table;
    }();
    return spellings;
}

} // namespace vernier
