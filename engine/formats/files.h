#pragma once

#include "engine/core/error.h"
#include "engine/core/index.h"

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vernier {

namespace fs = std::filesystem;

/// A full or failing disk is a request that cannot be met. Any other cause is the path's fault.
[[nodiscard]] Error file_error(const fs::path& path, std::string_view action, int error_number);

/// An open file. Every failure is an Error that names it.
class File {
public:
    enum class Mode : std::uint8_t {
        Read,
        CreateNew, ///< Fails if the file exists.
        Append,    ///< Creates the file if need be.
    };

    File(fs::path path, Mode mode);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] Index size() const;

    /// Fills all of `to`.
    void read_at(Index offset, std::span<std::byte> to) const;
    /// Reads to the end, from a pipe too.
    [[nodiscard]] std::string read_rest(Index limit) const;

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    void truncate(Index bytes = 0);
    void sync();
    /// Takes an advisory lock, which lasts until the file is closed, unless another process holds it.
    [[nodiscard]] bool try_lock();

private:
    fs::path path_;
    int descriptor_;
};

/// A temporary name beside `destination`, for a file or a folder. commit() renames it into place in one step,
/// which outlasts a power cut; without that, it is removed.
class Staged {
public:
    explicit Staged(fs::path destination);
    ~Staged();
    Staged(const Staged&) = delete;
    Staged& operator=(const Staged&) = delete;

    [[nodiscard]] const fs::path& path() const { return path_; }
    void commit();
    /// The same, in place of a whole folder, which is removed only once this one has its name.
    void replace();
    /// Leaves it under its temporary name for good.
    void keep() { path_.clear(); }

private:
    fs::path destination_;
    fs::path path_;
};

/// A new folder under the system's temporary one, removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

/// These answer false where the standard ones would throw.
bool path_exists(const fs::path& path);
/// Also by a link that leads nowhere.
bool is_taken(const fs::path& path);
bool is_folder(const fs::path& path);

/// Absolute, and without "." or "..". A file that is a link keeps its own name and folder.
fs::path absolute_path(const fs::path& path);

/// For a file that is to be written after long work. Throws an Error if its folder does not exist.
void require_folder_of(const fs::path& path);
void make_folders(const fs::path& path);
/// Takes a file or a folder away in one step, so that nobody finds a part of it. It need not exist.
void remove_whole(const fs::path& path);
/// Whether it has the name of something that Vernier has Staged.
bool is_staged(const fs::path& path);
/// Removes what a killed process had staged in a folder. No other may be writing there.
void remove_staged(const fs::path& folder);
/// That name if it is free, and otherwise with a number after it.
fs::path unused_name(const fs::path& wanted);
/// Renames what is damaged, and returns the new path.
fs::path set_aside(const fs::path& path);
/// Gives a file, or all in a folder, a second name that is still free. It takes no space where hard links can be made.
void link_or_copy(const fs::path& from, const fs::path& to);
/// Leaves it to its owner alone.
void make_private(const fs::path& path);
/// Replaces a file or an empty folder.
void rename_path(const fs::path& from, const fs::path& to);
/// None if the folder cannot be read.
std::vector<fs::path> list_folder(const fs::path& folder);
/// Throws an Error, without reading on, once the file exceeds `limit` bytes.
std::string read_file(const fs::path& path, Index limit);
/// Atomic: a reader sees the old content or the new.
void write_file(const fs::path& path, std::string_view content);

} // namespace vernier
