#pragma once

#include <array>
#include <string>

namespace vernier {

/// How a byte-level vocabulary spells each byte: as itself where it is printable, else as the next free character from
/// U+0100.
const std::array<std::string, 256>& byte_spellings();

} // namespace vernier
