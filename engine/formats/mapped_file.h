#pragma once

#include "engine/formats/files.h"

namespace vernier {

/// A file that is not empty, mapped for reading. It stays readable if its name is then removed.
class MappedFile {
public:
    explicit MappedFile(const fs::path& path);
    ~MappedFile();
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    [[nodiscard]] std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(start_), size_}; }

    /// A page that has been read counts as this process's memory until this is called. No address changes.
    void release_pages() const;

private:
    int descriptor_;
    std::size_t size_ = 0;
    void* start_ = nullptr;
};

} // namespace vernier
