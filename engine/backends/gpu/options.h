#pragma once

#include "engine/backends/backend.h"
#include "engine/core/error.h"

namespace vernier::gpu {

/// One for the chain of the backward pass, and two for the gradients of the weight and the bias beside it.
constexpr Index default_streams = 3;

/// Why a GPU's backend does not take the options, if it does not. Each has a `gemm` of its own beside "plain".
inline std::optional<std::string> refuse_options(const DeviceOptions& options, std::string_view backend,
                                                 std::string_view gemm) {
    if (options.threads || !options.isa.empty()) {
        return "--threads and --isa apply only to --device cpu";
    }
    if (!options.gemm.empty() && options.gemm != gemm && options.gemm != "plain") {
        return fmt::format("--gemm {} does not apply to --device {}, which has {} and plain", options.gemm, backend,
                           gemm);
    }
    if (options.gpu && options.gpu->backend != backend) {
        return fmt::format("--target describes a GPU for --device {}", options.gpu->backend);
    }
    return std::nullopt;
}

/// Backend::resolve, for the same.
inline DeviceOptions resolve_options(const DeviceOptions& options, std::string_view backend, std::string_view gemm) {
    if (const std::optional<std::string> reason = refuse_options(options, backend, gemm)) {
        throw bad_input("{}", *reason);
    }
    return {.gemm = options.gemm.empty() ? std::string(gemm) : options.gemm,
            .streams = options.streams.value_or(default_streams)};
}

/// The message of the Error that `find` throws, if it does.
template <class Find>
std::optional<std::string> why_it_fails(Find find) {
    try {
        find();
        return std::nullopt;
    } catch (const Error& error) {
        return error.what();
    }
}

} // namespace vernier::gpu
