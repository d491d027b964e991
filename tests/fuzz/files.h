#pragma once

#include "engine/formats/files.h"

#include <utility>

namespace vernier::fuzz {

inline fs::path fixture(std::string_view name) {
    return fs::path(VERNIER_FIXTURES) / name;
}

inline std::string fixture_text(std::string_view name) {
    return read_file(fixture(name), Index{1} << 20);
}

/// A place in a folder that lasts as long as the process.
inline fs::path scratch(std::string_view name) {
    static const TemporaryFolder folder;
    return folder.path() / name;
}

/// Writes a scratch file. Unlike write_file(), it does not wait for the disk.
inline fs::path put(std::string_view name, std::string_view content) {
    const fs::path path = scratch(name);
    fs::create_directories(path.parent_path());
    fs::remove(path);
    File(path, File::Mode::CreateNew).write(content);
    return path;
}

inline std::string joined(const std::string& first, const std::string& second) {
    return first + '\0' + second;
}

/// Undoes joined().
inline std::pair<std::string_view, std::string_view> parts_of(std::string_view input) {
    const std::size_t zero = input.find('\0');
    return {input.substr(0, zero), zero == std::string_view::npos ? "" : input.substr(zero + 1)};
}

} // namespace vernier::fuzz
