#pragma once

#include <exception>
#include <string>

namespace vernier {

/// Why a job ended early, for a user.
struct Failure {
    std::string message;
    int exit_status = 1;  ///< 2 for bad input, 3 for a request that cannot be met, 1 for a fault of Vernier's own.
    bool stopped = false; ///< The user asked for it.
};

Failure explain(const std::exception& exception);

} // namespace vernier
