// The part of platform.h that is the same on every system.

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"

#include <array>
#include <cstdlib>
#include <memory>

#include <sys/mman.h>
#include <unistd.h>

namespace vernier {

std::string machine_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Pages::Pages(Index bytes, Index alignment)
    : mapped_bytes_(bytes + alignment),
      mapping_(mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED) {
        throw unmet("the system refused {} of memory", format_bytes(bytes));
    }
#if defined(MADV_HUGEPAGE)
    madvise(mapping_, mapped_bytes_, MADV_HUGEPAGE); // Only a hint: small pages work too.
#endif
    void* start = mapping_;
    std::size_t room = mapped_bytes_;
    data_ = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
}

Pages::~Pages() {
    munmap(mapping_, mapped_bytes_);
}

} // namespace vernier
