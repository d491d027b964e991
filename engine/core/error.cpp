#include "engine/core/error.h"

namespace vernier {

void internal_fault(std::string_view what, std::source_location where) {
    const std::string_view path = where.file_name();
    throw std::logic_error(fmt::format("{} ({}:{})", what, path.substr(path.rfind('/') + 1), where.line()));
}

} // namespace vernier
