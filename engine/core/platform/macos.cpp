// The part of platform.h that is macOS's own.

#include "engine/core/platform.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <vector>

#include <dlfcn.h>
#include <fcntl.h>
#include <libproc.h>
#include <mach/mach.h>
#include <malloc/malloc.h>
#include <sys/event.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <unistd.h>

namespace vernier {
namespace {

/// Some are of four bytes and some of eight. Both fit, since the low bytes come first.
std::optional<Index> system_number(const char* name) {
    Index number = 0;
    std::size_t size = sizeof number;
    return sysctlbyname(name, &number, &size, nullptr, 0) == 0 ? std::optional(number) : std::nullopt;
}

mach_task_basic_info own_task() {
    mach_task_basic_info task{};
    mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
    task_info(mach_task_self(), MACH_TASK_BASIC_INFO, reinterpret_cast<task_info_t>(&task), &count);
    return task;
}

std::filesystem::path path_of_program(int process) {
    std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
    return proc_pidpath(process, path.data(), path.size()) > 0 ? path.data() : "";
}

/// For libproc's lists. `fill` takes a buffer and returns the bytes that it wrote, or without one those that it needs.
template <class Item>
std::vector<Item> listed_by(auto fill) {
    std::vector<Item> items(std::max(fill(nullptr, 0), 0) / sizeof(Item));
    const int bytes = items.empty() ? 0 : fill(items.data(), static_cast<int>(items.size() * sizeof(Item)));
    items.resize(std::max(bytes, 0) / sizeof(Item));
    return items;
}

/// fcntl() sees the locks of flock() here, but does not say whose they are.
bool is_locked(const std::string& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    const bool is_known = fcntl(descriptor, F_GETLK, &lock) == 0;
    close(descriptor);
    return is_known && lock.l_type != F_UNLCK;
}

bool has_locked(int process, const struct stat& file) {
    constexpr std::uint32_t was_locked = 0x4000; // The kernel's FWASLOCKED, which its public headers leave out.
    const auto list = [&](void* to, int bytes) { return proc_pidinfo(process, PROC_PIDLISTFDS, 0, to, bytes); };
    return std::ranges::any_of(listed_by<proc_fdinfo>(list), [&](const proc_fdinfo& descriptor) {
        vnode_fdinfo opened{};
        return descriptor.proc_fdtype == PROX_FDTYPE_VNODE &&
               proc_pidfdinfo(process, descriptor.proc_fd, PROC_PIDFDVNODEINFO, &opened, sizeof opened) > 0 &&
               (opened.pfi.fi_openflags & was_locked) != 0 && opened.pvi.vi_stat.vst_ino == file.st_ino &&
               static_cast<dev_t>(opened.pvi.vi_stat.vst_dev) == file.st_dev;
    });
}

/// Waits for either to end, and says whether it was the parent. One that has ended already comes back as an error.
bool parent_ends_first(pid_t parent, pid_t child) {
    std::array<struct kevent, 2> exits{};
    EV_SET(exits.data(), parent, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, nullptr);
    EV_SET(&exits[1], child, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, nullptr);
    const int queue = kqueue();
    struct kevent first{};
    while (kevent(queue, exits.data(), exits.size(), &first, 1, nullptr) < 0 && errno == EINTR) {
    }
    return static_cast<pid_t>(first.ident) == parent;
}

} // namespace

/// Level 0 is the fastest kind of core. An efficiency core would hold up the end of each loop.
Index usable_cores(const std::string& /*root*/) {
    return system_number("hw.perflevel0.physicalcpu").value_or(system_number("hw.physicalcpu").value_or(1));
}

/// Apple's own processors report no third level, and have a second for each cluster of cores.
Index last_level_cache_bytes(Index threads) {
    if (const Index third_level = system_number("hw.l3cachesize").value_or(0); third_level > 0) {
        return third_level;
    }
    const Index clusters =
        ceil_div(usable_cores(), std::max<Index>(system_number("hw.perflevel0.cpusperl2").value_or(1), 1));
    return system_number("hw.perflevel0.l2cachesize").value_or(0) * std::min(threads, clusters);
}

/// Cached files and purgeable pages count as room, because the kernel drops those before it compresses or swaps.
Index available_memory(const std::string& /*root*/) {
    static const mach_port_t host = mach_host_self();
    vm_statistics64 pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) != KERN_SUCCESS) {
        return system_number("hw.memsize").value_or(0);
    }
    // Pages that were read ahead are counted both as free and as a file's.
    const Index room =
        Index{pages.free_count} - pages.speculative_count + pages.external_page_count + pages.purgeable_count;
    return room * static_cast<Index>(vm_kernel_page_size);
}

Index resident_memory() {
    return static_cast<Index>(own_task().resident_size);
}

Index peak_resident_memory() {
    return static_cast<Index>(own_task().resident_size_max);
}

void release_free_memory() {
    malloc_zone_pressure_relief(nullptr, 0);
}

/// No Mac has Intel's AMX. Apple's unit of that name is reached through Accelerate.
bool enable_amx() {
    return false;
}

std::string processor_name() {
    std::array<char, 256> name{};
    std::size_t size = name.size() - 1;
    return sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0) == 0 ? name.data() : "CPU";
}

/// A process cannot be bound to cores.
std::string allowed_cores() {
    return "all";
}

std::string own_program() {
    return path_of_program(getpid());
}

/// The kernel offers no such signal, and a thread would not outlast exec(), so a process of its own keeps watch.
void end_with_parent() {
    const pid_t parent = getppid();
    const pid_t child = getpid();
    if (fork() == 0) {
        if (parent_ends_first(parent, child)) {
            kill(child, SIGTERM);
        }
        _exit(0);
    }
}

bool is_alive(int process) {
    proc_bsdshortinfo info{};
    return proc_pidinfo(process, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info) > 0 && info.pbsi_status != SZOMB;
}

std::string program_of(int process) {
    return kill(process, 0) == 0 ? path_of_program(process).filename() : "";
}

std::optional<int> holder_of_lock(const std::string& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0 || !is_locked(file)) {
        return std::nullopt;
    }
    const auto all = listed_by<int>([](void* to, int bytes) { return proc_listpids(PROC_ALL_PIDS, 0, to, bytes); });
    const auto holder = std::ranges::find_if(all, [&](int process) { return has_locked(process, status); });
    return holder != all.end() ? std::optional(*holder) : std::nullopt;
}

bool exchange_paths(const std::string& one, const std::string& other) {
    return renamex_np(one.c_str(), other.c_str(), RENAME_SWAP) == 0;
}

/// fsync() leaves the data in the drive's own cache. It is all that some file systems have.
int sync_to_disk(int descriptor) {
    return fcntl(descriptor, F_FULLFSYNC) == 0 ? 0 : fsync(descriptor);
}

std::string nvidia_driver_release() {
    return "";
}

bool may_have_a_gpu() {
    return true;
}

/// dlopen() does not search Homebrew's folders. A library that Homebrew keeps out of lib/, as it does OpenBLAS, is in
/// opt/. DYLD_LIBRARY_PATH comes before them all, since it also holds for a full path.
void* open_library(std::string_view name, int version, Symbols symbols) {
    const std::string file = fmt::format("lib{}.{}.dylib", name, version);
    const int flags = RTLD_NOW | (symbols == Symbols::Global ? RTLD_GLOBAL : RTLD_LOCAL);
    for (const std::string& prefix : {environment("HOMEBREW_PREFIX").value_or("/opt/homebrew"), {"/usr/local"}}) {
        for (const std::string& folder : {prefix, fmt::format("{}/opt/{}", prefix, name)}) {
            if (void* library = dlopen(fmt::format("{}/lib/{}", folder, file).c_str(), flags)) {
                return library;
            }
        }
    }
    return dlopen(file.c_str(), flags);
}

} // namespace vernier
