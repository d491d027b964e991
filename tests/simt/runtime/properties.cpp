// The runtime's functions that describe the GPU and its errors.

#include "tests/simt/runtime/device.h"

#include <cstring>
#include <utility>

using namespace vernier::simt;

namespace {

struct ErrorText {
    cudaError_t error;
    const char* name;
    const char* description;
};

#define VERNIER_ERROR(error, description)                                                                              \
    ErrorText {                                                                                                        \
        error, #error, description                                                                                     \
    }

constexpr ErrorText error_texts[] = {
    VERNIER_ERROR(cudaSuccess, "no error"),
    VERNIER_ERROR(cudaErrorInvalidValue, "invalid argument"),
    VERNIER_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    VERNIER_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    VERNIER_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    VERNIER_ERROR(cudaErrorECCUncorrectable, "uncorrectable ECC error encountered"),
    VERNIER_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    VERNIER_ERROR(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    VERNIER_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    VERNIER_ERROR(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
    VERNIER_ERROR(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
    VERNIER_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    VERNIER_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    VERNIER_ERROR(cudaErrorNotSupported, "operation not supported"),
    VERNIER_ERROR(cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    VERNIER_ERROR(cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    VERNIER_ERROR(cudaErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    VERNIER_ERROR(cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    VERNIER_ERROR(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    VERNIER_ERROR(cudaErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    VERNIER_ERROR(cudaErrorStreamCaptureImplicit, "the legacy stream would depend on a capturing blocking stream"),
    VERNIER_ERROR(cudaErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    VERNIER_ERROR(cudaErrorStreamCaptureWrongThread, "attempt to end a capture from another thread"),
};

ErrorText text_of(cudaError_t error) {
    const auto* found = std::ranges::find(error_texts, error, &ErrorText::error);
    return found != std::end(error_texts) ? *found
                                          : ErrorText{error, "unrecognized error code", "unrecognized error code"};
}

int attribute_of(cudaDeviceAttr attribute) {
    switch (attribute) {
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate:
        return 1'000'000; // In kilohertz.
    case cudaDevAttrGlobalMemoryBusWidth:
        return 256;
    case cudaDevAttrL2CacheSize:
        return 32 << 10; // So that a sweep past it is short.
    default:
        throw Refusal{cudaErrorInvalidValue, text("device attribute ", attribute, " has no model")};
    }
}

} // namespace

const char* cudaGetErrorName(cudaError_t error) {
    return text_of(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return text_of(error).description;
}

cudaError_t cudaGetLastError() {
    Device& gpu = device();
    const cudaError_t last = std::exchange(gpu.last_errors[std::this_thread::get_id()], cudaSuccess);
    return gpu.fault.error != cudaSuccess ? gpu.fault.error : last;
}

cudaError_t cudaDriverGetVersion(int* version) {
    return call([&](Device&) { *version = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
    return call([&](Device&) { *count = 1; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
    return call([&](Device& gpu) {
        require(ordinal == 0, cudaErrorInvalidDevice);
        *properties = {};
        std::strcpy(properties->name, "SIMT emulator");
        properties->major = gpu.spec.capability / 10;
        properties->minor = gpu.spec.capability % 10;
        properties->totalGlobalMem = gpu.spec.memory_bytes;
        properties->multiProcessorCount = 4;
        properties->sharedMemPerBlockOptin = gpu.shared_bytes_limit();
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
    return call([&](Device& gpu) {
        require(ordinal == 0, cudaErrorInvalidDevice);
        *value = attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin ? static_cast<int>(gpu.shared_bytes_limit())
                                                                      : attribute_of(attribute);
    });
}
