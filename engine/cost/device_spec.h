#pragma once

#include "engine/core/dtype.h"

#include <string>
#include <vector>

namespace vernier {

/// What planning needs to know of a device. It is plain data, so it can describe one that is not here.
struct DeviceSpec {
    std::string name;        ///< The backend: "cpu".
    std::string description; ///< The hardware, and how the backend drives it.
    Index threads = 1;
    std::vector<DType> dtypes; ///< Those that its kernels take.
    /// The types narrower than fp32 that it has instructions to multiply matrices in.
    std::vector<DType> native_inputs;
};

} // namespace vernier
