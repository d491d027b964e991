#pragma once

// Loading NVIDIA's shared libraries on demand. The build defines VERNIER_CUDA_LIBRARIES for the files that do so.

#include <string>

#include <dlfcn.h>

namespace vernier::cuda {

/// From where the loader looks, or else from where a toolkit is usually installed. Returns whether it was found.
inline bool load_library(const std::string& file) {
    for (const char* folder : {"", VERNIER_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/"}) {
        if (dlopen((folder + file).c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) {
            return true;
        }
    }
    return false;
}

/// From the global scope, as linking would find it, so that whatever interposes on the library is honoured. Null if
/// there is none.
template <class Function>
Function find_function(const char* name) {
    return reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
}

} // namespace vernier::cuda
