// The part of platform.h that is Linux's own.

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/thread.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace vernier {
namespace {

namespace fs = std::filesystem;

/// What follows `key` on the first line that starts with it.
std::optional<std::string> line_after(const fs::path& file, std::string_view key) {
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);) {
        if (line.starts_with(key)) {
            return line.substr(key.size());
        }
    }
    return std::nullopt;
}

std::optional<Index> number_after(const fs::path& file, std::string_view key = "") {
    std::istringstream text(line_after(file, key).value_or(""));
    Index number = 0;
    return text >> number ? std::optional(number) : std::nullopt;
}

/// The folders of this process's control group and its ancestors, any of which can set a limit. Version 1 has a tree
/// for each controller, and version 2 one for all.
std::vector<fs::path> control_groups(const fs::path& root, std::string_view controller) {
    fs::path tree = root / "sys/fs/cgroup";
    fs::path own;
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string line; std::getline(lines, line);) { // "4:cpu,cpuacct:/slurm/job_7", or "0::/user.slice"
        const std::size_t first = line.find(':') + 1;
        const std::size_t last = line.find(':', first);
        const std::vector<std::string> controllers = comma_separated(line.substr(first, last - first));
        if (std::ranges::count(controllers, controller) > 0) {
            tree /= controller;
            own = line.substr(last + 1);
            break;
        }
        own = controllers.empty() ? fs::path(line.substr(last + 1)) : own;
    }
    std::vector<fs::path> groups{tree};
    for (const fs::path& part : own.relative_path()) {
        groups.push_back(groups.back() / part);
    }
    return groups;
}

/// The room under a group's limit. Its page cache counts as room, because the kernel drops that first.
std::optional<Index> room_in(const fs::path& group, const char* limit_file, const char* usage_file,
                             const std::string& stat_prefix = "") {
    const std::optional<Index> limit = number_after(group / limit_file);
    if (!limit) {
        return std::nullopt;
    }
    const Index cache = number_after(group / "memory.stat", stat_prefix + "inactive_file ").value_or(0) +
                        number_after(group / "memory.stat", stat_prefix + "active_file ").value_or(0);
    return std::max<Index>(0, *limit - std::max<Index>(0, number_after(group / usage_file).value_or(0) - cache));
}

Index own_status_bytes(std::string_view key) {
    return number_after("/proc/self/status", key).value_or(0) * 1024;
}

/// What can be resident under `ulimit -v` or `-d`, which also count what is only mapped: the libraries, and the stack
/// of each thread that is still to start.
std::optional<Index> room_under(int resource, std::string_view usage_key) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return std::nullopt;
    }
    const Index only_mapped =
        own_status_bytes(usage_key) - resident_memory() + (usable_cores() + 1) * Thread::stack_bytes;
    return std::max<Index>(0, static_cast<Index>(limit.rlim_cur) - only_mapped);
}

bool has_open(int process, const std::string& file) {
    std::error_code failure;
    fs::directory_iterator descriptor("/proc/" + std::to_string(process) + "/fd", failure);
    for (; descriptor != fs::directory_iterator(); descriptor.increment(failure)) {
        if (fs::equivalent(descriptor->path(), file, failure)) {
            return true;
        }
    }
    return false;
}

struct Cache {
    Index bytes = 0;
    std::string shared_by;
};

Cache largest_cache_of(int core) {
    Cache largest;
    for (int index = 0;; ++index) {
        const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}/", core, index);
        Index kibibytes = 0;
        if (!(std::ifstream(folder + "size") >> kibibytes)) {
            return largest;
        }
        if (kibibytes * 1024 > largest.bytes) {
            largest.bytes = kibibytes * 1024;
            std::ifstream(folder + "shared_cpu_list") >> largest.shared_by;
        }
    }
}

Index physical_cores(const fs::path& root) {
    cpu_set_t mask{};
    if (sched_getaffinity(0, sizeof mask, &mask) != 0) {
        return std::thread::hardware_concurrency();
    }
    std::set<std::string> cores;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &mask)) {
            const fs::path siblings = fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu);
            cores.insert(line_after(root / siblings, "").value_or(std::to_string(cpu)));
        }
    }
    return std::ssize(cores);
}

} // namespace

Index usable_cores(const std::string& root) {
    Index cores = physical_cores(root);
    for (const fs::path& group : control_groups(root, "cpu")) {
        Index quota = number_after(group / "cpu.cfs_quota_us").value_or(0);
        Index period = number_after(group / "cpu.cfs_period_us").value_or(0);
        std::ifstream(group / "cpu.max") >> quota >> period;
        if (quota > 0 && period > 0) {
            cores = std::min(cores, ceil_div(quota, period));
        }
    }
    return std::max<Index>(cores, 1);
}

Index last_level_cache_bytes(Index threads) {
    cpu_set_t mask{};
    sched_getaffinity(0, sizeof mask, &mask);
    Index bytes = 0;
    std::set<std::string> instances;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &mask)) {
            const Cache cache = largest_cache_of(core);
            bytes = std::max(bytes, cache.bytes);
            instances.insert(cache.shared_by);
        }
    }
    return bytes * std::min<Index>(threads, std::ssize(instances));
}

std::string allowed_cores() {
    cpu_set_t mask{};
    sched_getaffinity(0, sizeof mask, &mask);
    return {reinterpret_cast<const char*>(&mask), sizeof mask};
}

std::string own_program() {
    return fs::read_symlink("/proc/self/exe");
}

bool is_alive(int process) {
    std::error_code has_ended; // It then has no working directory.
    return fs::exists(fmt::format("/proc/{}/cwd", process), has_ended);
}

std::string program_of(int process) {
    std::error_code is_not_ours;
    return fs::read_symlink(fmt::format("/proc/{}/exe", process), is_not_ours).filename();
}

void end_with_parent() {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

Index available_memory(const std::string& root) {
    const std::optional<Index> kibibytes = number_after(fs::path(root) / "proc/meminfo", "MemAvailable:");
    Index bytes = kibibytes ? *kibibytes * 1024 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const auto limit_to = [&](std::optional<Index> room) { bytes = std::min(bytes, room.value_or(bytes)); };
    for (const fs::path& group : control_groups(root, "memory")) {
        limit_to(room_in(group, "memory.max", "memory.current"));
        limit_to(room_in(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"));
    }
    limit_to(room_under(RLIMIT_AS, "VmSize:"));
    limit_to(room_under(RLIMIT_DATA, "VmData:"));
    return bytes;
}

Index resident_memory() {
    return own_status_bytes("VmRSS:");
}

Index peak_resident_memory() {
    return own_status_bytes("VmHWM:");
}

bool exchange_paths(const std::string& one, const std::string& other) {
    return renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

int sync_to_disk(int descriptor) {
    return fsync(descriptor);
}

std::string nvidia_driver_release() {
    return line_after("/proc/driver/nvidia/version", "NVRM version:").value_or("");
}

/// Mesa's drivers, NVIDIA's, and those of Windows under WSL.
bool may_have_a_gpu() {
    return std::ranges::any_of(std::array{"/dev/dri", "/dev/nvidiactl", "/dev/dxg"},
                               [](const char* node) { return access(node, F_OK) == 0; });
}

std::optional<int> holder_of_lock(const std::string& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) {
        return std::nullopt;
    }
    std::ifstream locks("/proc/locks");
    for (std::string line; std::getline(locks, line);) { // "1: FLOCK  ADVISORY  WRITE 2272 fe:00:10953451 0 EOF"
        std::string word;
        std::string kind;
        std::string place;
        int process = 0;
        std::istringstream(line) >> word >> kind >> word >> word >> process >> place;
        // The device's number there is not stat()'s on every file system, so the process has to confirm the file.
        if (kind == "FLOCK" && place.ends_with(":" + std::to_string(status.st_ino)) && has_open(process, file)) {
            return process;
        }
    }
    return std::nullopt;
}

void release_free_memory() {
    malloc_trim(0);
}

bool enable_amx() {
#if defined(__x86_64__)
    constexpr int request_permission = 0x1023; // ARCH_REQ_XCOMP_PERM
    constexpr int tile_data = 18;
    constexpr unsigned amx_bf16 = 1U << 22U;
    std::array<unsigned, 4> features{};
    __get_cpuid_count(7, 0, features.data(), &features[1], &features[2], &features[3]);
    return (features[3] & amx_bf16) != 0 && syscall(SYS_arch_prctl, request_permission, tile_data) == 0;
#else
    return false;
#endif
}

std::string processor_name() {
    return line_after("/proc/cpuinfo", "model name\t: ").value_or("CPU");
}

void* open_library(std::string_view name, int version, Symbols symbols) {
    return dlopen(fmt::format("lib{}.so.{}", name, version).c_str(),
                  RTLD_NOW | (symbols == Symbols::Global ? RTLD_GLOBAL : RTLD_LOCAL));
}

} // namespace vernier
