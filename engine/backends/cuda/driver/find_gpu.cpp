#include "engine/backends/cuda/driver.h"
#include "engine/backends/cuda/driver/cublaslt.h"
#include "engine/backends/cuda/driver/handles.h"
#include "engine/core/error.h"

namespace vernier::cuda {
namespace {

/// 0 if there is none.
int driver_version() {
    int version = 0;
    return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

void require_a_gpu() {
    const int driver = driver_version();
    if (driver == 0) {
        throw unmet("no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)");
    }
    int gpus = 0;
    const cudaError_t status = cudaGetDeviceCount(&gpus);
    if (status == cudaErrorInsufficientDriver) {
        throw unmet("the NVIDIA driver runs CUDA up to {}.{}, and this build needs {}", driver / 1000,
                    driver % 1000 / 10, CUDART_VERSION / 1000);
    }
    if (status == cudaErrorNoDevice || (status == cudaSuccess && gpus == 0)) {
        throw unmet("the NVIDIA driver finds no GPU, or CUDA_VISIBLE_DEVICES hides them all");
    }
    check(status, "start");
}

double attribute(cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, 0), "describe the GPU");
    return std::max(value, 1); // A rate divides, and some GPUs report none.
}

/// The driver gives no rates, so they come from what a multiprocessor of each generation does in a clock cycle.
std::map<DType, double> rates_of(const Gpu& gpu) {
    const double cycles = 1e3 * attribute(cudaDevAttrClockRate) * static_cast<double>(gpu.multiprocessors);
    const bool is_for_servers = gpu.capability % 10 == 0 && gpu.capability < 120;
    const double in_16_bits = cycles * (is_for_servers ? (gpu.capability == 80 ? 2048 : 4096) : 512);
    std::map<DType, double> flops{{DType::F32, cycles * (gpu.capability == 80 ? 128 : 256)},
                                  {DType::TF32, in_16_bits / 2},
                                  {DType::BF16, in_16_bits},
                                  {DType::F16, in_16_bits}};
    if (gpu.capability >= Gpu::least_fp8_capability) {
        flops[DType::E4M3] = 2 * in_16_bits;
    }
    return flops;
}

} // namespace

bool is_any_gpu_visible() {
    int gpus = 0;
    return driver_version() > 0 && cudaGetDeviceCount(&gpus) != cudaErrorNoDevice;
}

Gpu find_gpu() {
    require_a_gpu();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "describe the GPU");
    constexpr double transfers_per_kilohertz = 2e3;
    Gpu gpu{.name = properties.name,
            .source = "its driver",
            .capability = 10 * properties.major + properties.minor,
            .multiprocessors = properties.multiProcessorCount,
            .memory_bytes = static_cast<Index>(properties.totalGlobalMem),
            .shared_bytes = static_cast<Index>(properties.sharedMemPerBlockOptin),
            .bandwidth = transfers_per_kilohertz * attribute(cudaDevAttrMemoryClockRate) *
                         attribute(cudaDevAttrGlobalMemoryBusWidth) / 8};
    if (gpu.capability < Gpu::least_capability) {
        throw unmet("the {} has compute capability {}, and Vernier needs 8.0 or later", gpu.name,
                    gpu.capability_name());
    }
    gpu.flops = rates_of(gpu);
    cublaslt(); // Throws if it is not installed.
    return gpu;
}

/// NVIDIA's bug 5807900: beside another kernel that uses Tensor Memory, a product could be wrong. CUDA 13.2 mends it.
bool may_overlap_products(const Gpu& gpu) {
    constexpr std::size_t of_cuda_13_2 = 130300;
    return gpu.capability < 100 || gpu.capability >= 120 || cublaslt().version() >= of_cuda_13_2;
}

Index free_gpu_memory() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "start on the GPU");
    return static_cast<Index>(free);
}

} // namespace vernier::cuda
