#include "engine/formats/files.h"

#include "engine/core/platform.h"
#include "engine/core/units.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace vernier {
namespace {

constexpr std::string_view staged_extension = ".partial";
/// macOS refuses a read or a write of 2 GiB, where Linux does a part of it.
constexpr std::size_t most_bytes_at_once = 1U << 30U;

int open_flags(File::Mode mode) {
    switch (mode) {
    case File::Mode::Read:
        return O_RDONLY;
    case File::Mode::CreateNew:
        return O_WRONLY | O_CREAT | O_EXCL;
    case File::Mode::Append:
        return O_WRONLY | O_CREAT | O_APPEND;
    }
    internal_fault("unknown file mode");
}

/// Makes a system call until no signal interrupts it.
template <class Call>
Index checked(const fs::path& path, std::string_view action, Call call) {
    while (true) {
        if (const Index result = call(); result >= 0) {
            return result;
        }
        if (errno != EINTR) {
            throw file_error(path, action, errno);
        }
    }
}

int open_file(const fs::path& path, File::Mode mode) {
    return static_cast<int>(checked(path, mode == File::Mode::Read ? "open" : "create",
                                    [&] { return open(path.c_str(), open_flags(mode) | O_CLOEXEC, 0666); }));
}

fs::path temporary_name(const fs::path& destination) {
    static std::atomic<int> count = 0; // Two threads may stage the same file.
    return destination.parent_path() /
           fmt::format(".{}.{}-{}{}", destination.filename().string(), getpid(), count++, staged_extension);
}

void remove_quietly(const fs::path& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

/// Some file systems cannot, and the rename stands all the same.
void sync_folder(const fs::path& folder) {
    if (const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        sync_to_disk(descriptor);
        close(descriptor);
    }
}

} // namespace

Error file_error(const fs::path& path, std::string_view action, int error_number) {
    const bool disk = error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG || error_number == EIO;
    return {disk ? Error::Kind::Unmet : Error::Kind::BadInput,
            fmt::format("{}: cannot {}: {}", path.string(), action, std::generic_category().message(error_number))};
}

File::File(fs::path path, Mode mode) : path_(std::move(path)), descriptor_(open_file(path_, mode)) {}

File::~File() {
    close(descriptor_);
}

Index File::size() const {
    struct stat status{};
    checked(path_, "read", [&] { return fstat(descriptor_, &status); });
    return status.st_size;
}

void File::read_at(Index offset, std::span<std::byte> to) const {
    while (!to.empty()) {
        const std::size_t asked = std::min(to.size(), most_bytes_at_once);
        const Index count = checked(path_, "read", [&] { return pread(descriptor_, to.data(), asked, offset); });
        if (count == 0) {
            throw bad_input("{}: the file is cut short at byte {}", path_.string(), offset);
        }
        offset += count;
        to = to.subspan(count);
    }
}

std::string File::read_rest(Index limit) const {
    std::string content;
    std::array<char, 65536> block{};
    const Index known_size = size();
    while (known_size <= limit && std::ssize(content) <= limit) {
        const Index count = checked(path_, "read", [&] { return read(descriptor_, block.data(), block.size()); });
        if (count == 0) {
            return content;
        }
        content.append(block.data(), count);
    }
    throw bad_input("{}: the file is larger than the limit of {}", path_.string(), format_bytes(limit));
}

void File::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const std::size_t asked = std::min(bytes.size(), most_bytes_at_once);
        bytes = bytes.subspan(checked(path_, "write", [&] { return ::write(descriptor_, bytes.data(), asked); }));
    }
}

void File::truncate(Index bytes) {
    checked(path_, "write", [&] { return ftruncate(descriptor_, bytes); });
}

void File::sync() {
    checked(path_, "write", [&] { return sync_to_disk(descriptor_); });
}

bool File::try_lock() {
    // On a file system without locks, going ahead is the better guess.
    return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

Staged::Staged(fs::path destination) : destination_(std::move(destination)), path_(temporary_name(destination_)) {
    remove_quietly(path_);
}

Staged::~Staged() {
    remove_quietly(path_);
}

void Staged::commit() {
    rename_path(path_, destination_);
    sync_folder(destination_.parent_path());
}

void Staged::replace() {
    if (!path_exists(destination_)) {
        commit();
    } else if (exchange_paths(path_, destination_)) {
        sync_folder(destination_.parent_path());
    } else { // Under this name, the old one outlasts a kill between the two steps.
        const fs::path old = unused_name(destination_.string() + ".previous");
        rename_path(destination_, old);
        commit();
        remove_whole(old);
    }
}

TemporaryFolder::TemporaryFolder() {
    std::string name = environment("TMPDIR").value_or("/tmp") + "/vernier-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw file_error(name, "create", errno);
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    remove_quietly(path_);
}

bool path_exists(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

bool is_taken(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

fs::path absolute_path(const fs::path& path) {
    const fs::path whole = fs::absolute(path);
    return is_folder(whole) ? fs::canonical(whole) : fs::weakly_canonical(whole.parent_path()) / whole.filename();
}

void require_folder_of(const fs::path& path) {
    if (!is_folder(absolute_path(path).parent_path())) {
        throw bad_input("{}: its folder does not exist", path.string());
    }
}

void make_folders(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) {
        throw file_error(path, "create the folder", error.value());
    }
}

void remove_whole(const fs::path& path) {
    if (path_exists(path)) {
        rename_path(path, Staged(path).path());
    }
}

bool is_staged(const fs::path& path) {
    static const std::string pattern = fmt::format(".*.[0-9]*-[0-9]*{}", staged_extension);
    const std::string stamp = path.stem().extension(); // As temporary_name() makes it: ".PID-COUNT".
    return fnmatch(pattern.c_str(), path.filename().c_str(), 0) == 0 && std::ranges::count(stamp, '-') == 1 &&
           stamp.find_first_not_of("-0123456789", 1) == std::string::npos;
}

void remove_staged(const fs::path& folder) {
    for (const fs::path& path : list_folder(folder)) {
        if (is_staged(path)) {
            remove_quietly(path);
        }
    }
}

fs::path unused_name(const fs::path& wanted) {
    fs::path name = wanted;
    for (int number = 2; is_taken(name); ++number) {
        name = fmt::format("{}-{}", wanted.string(), number);
    }
    return name;
}

fs::path set_aside(const fs::path& path) {
    fs::path aside = unused_name(path.string() + ".damaged");
    rename_path(path, aside);
    return aside;
}

void link_or_copy(const fs::path& from, const fs::path& to) {
    using enum fs::copy_options;
    std::error_code error;
    fs::copy(from, to, recursive | copy_symlinks | create_hard_links, error);
    if (error && error != std::errc::file_exists) {
        remove_quietly(to);
        fs::copy(from, to, recursive | copy_symlinks, error);
    }
    if (error) {
        throw file_error(to, fmt::format("copy {} there", from.string()), error.value());
    }
}

void make_private(const fs::path& path) {
    std::error_code has_no_modes;
    fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, has_no_modes);
}

void rename_path(const fs::path& from, const fs::path& to) {
    checked(to, "write", [&] { return ::rename(from.c_str(), to.c_str()); });
}

std::vector<fs::path> list_folder(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
        paths.push_back(entry->path());
    }
    return paths;
}

std::string read_file(const fs::path& path, Index limit) {
    return File(path, File::Mode::Read).read_rest(limit);
}

void write_file(const fs::path& path, std::string_view content) {
    Staged staged(path);
    File file(staged.path(), File::Mode::CreateNew);
    file.write(content);
    file.sync();
    staged.commit();
}

} // namespace vernier
