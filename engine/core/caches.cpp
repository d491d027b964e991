#include "engine/core/caches.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include <sched.h>

namespace vernier {
namespace {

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

} // namespace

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

} // namespace vernier
