#include "engine/formats/mapped_file.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace vernier {

MappedFile::MappedFile(const fs::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) {
        throw file_error(path, "open", errno);
    }
    size_ = lseek(descriptor_, 0, SEEK_END);
    start_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_, 0);
    if (start_ == MAP_FAILED) {
        const int cause = errno;
        close(descriptor_);
        throw file_error(path, "map", cause);
    }
}

MappedFile::~MappedFile() {
    munmap(start_, size_);
    close(descriptor_);
}

void MappedFile::release_pages() const {
    // Unlike MADV_DONTNEED, mapping it again frees the page tables too, which would grow with the file.
    ensure(mmap(start_, size_, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor_, 0) == start_, "a file maps again");
}

} // namespace vernier
