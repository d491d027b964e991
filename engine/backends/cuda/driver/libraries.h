#pragma once

// Loading NVIDIA's shared libraries on demand. The build defines VERNIER_CUDA_LIBRARIES for the files that do so.

#include "engine/core/error.h"

#include <string>

#include <dlfcn.h>
#include <unistd.h>

namespace vernier::cuda {

/// From where the loader looks, or else from where a toolkit is usually installed. Throws an Error with the
/// loader's reason, and `advice`.
inline void load_library(const std::string& file, std::string_view advice) {
    std::string reason;
    for (const char* folder : {"", VERNIER_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/"}) {
        if (dlopen((folder + file).c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) {
            return;
        }
        // A file that is there has the more telling reason.
        if (const std::string own = dlerror();
            reason.empty() || access((folder + file).c_str(), F_OK) == 0) { // NOLINT(concurrency-mt-unsafe)
            reason = own;
        }
    }
    throw unmet("{} cannot be loaded ({}); {}", file, reason, advice);
}

/// From the global scope, as linking would find it, so that whatever interposes on the library is honoured. Null if
/// there is none.
template <class Function>
Function find_function(const char* name) {
    return reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
}

} // namespace vernier::cuda
