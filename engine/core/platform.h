#pragma once

// What Vernier asks of the operating system beyond POSIX and the standard library. platform/ has a file for each
// system, and one for what they share.

#include "engine/core/index.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace vernier {

/// The physical cores that this process may use, given its affinity mask and its control group's quota. A core's
/// hardware threads share its arithmetic units and caches, so they count once. `root` is where proc/ and sys/ are.
/// On macOS, these are the performance cores.
Index usable_cores(const std::string& root = "/");
/// The most last-level cache that so many threads of this process can reach. Zero if the system does not say.
Index last_level_cache_bytes(Index threads);
/// The memory that this process could still take without swapping, given Linux's control groups and `ulimit`.
Index available_memory(const std::string& root = "/");
Index resident_memory();
/// The most memory that this process has had resident.
Index peak_resident_memory();
/// Gives the heap's free pages back to the system, so that they do not count toward a peak that follows.
void release_free_memory();
/// Asks the system to let this process use AMX for bf16. False if the processor lacks it, or the system refuses.
bool enable_amx();
std::string processor_name();
std::string machine_name();
/// The cores that this process may run on, as text that is the same for processes with the same.
std::string allowed_cores();
/// The path of the program that is running.
std::string own_program();
/// Asks that this process be sent SIGTERM when its parent ends. It is safe between fork() and exec().
void end_with_parent();

/// A process that has ended is not, even before it has been waited for.
bool is_alive(int process);
/// The file name of the program that it runs. Empty if this user may not know.
std::string program_of(int process);
/// The process that has a file locked with flock(). It finds that out without taking the lock. It may miss one
/// of another user.
std::optional<int> holder_of_lock(const std::string& file);

/// Swaps the names of two files or folders in one step. False if the file system cannot.
bool exchange_paths(const std::string& one, const std::string& other);
/// Like fsync(), but it always waits for the drive itself.
int sync_to_disk(int descriptor);
/// Empty if there is no such driver.
std::string nvidia_driver_release();
/// False if the system shows no GPU of any kind. It loads no driver to find out.
bool may_have_a_gpu();

/// Whether the libraries that are loaded later may use a library's symbols.
enum class Symbols : std::uint8_t { Local, Global };
/// Loads a library for dlsym(), by this system's name for it: "vulkan", 1 is libvulkan.so.1 or libvulkan.1.dylib. Null
/// if that fails, and dlerror() then has the reason.
void* open_library(std::string_view name, int version, Symbols symbols = Symbols::Local);

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// Zeroed memory straight from the system, on huge pages where it offers them.
class Pages {
public:
    /// Throws an Error if the system refuses.
    Pages(Index bytes, Index alignment);
    ~Pages();
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    [[nodiscard]] std::byte* data() const { return data_; }

private:
    std::size_t mapped_bytes_;
    void* mapping_;
    std::byte* data_ = nullptr;
};

} // namespace vernier
