#include "engine/backends/cuda/driver/cublaslt.h"

#include "engine/backends/cuda/driver/libraries.h"
#include "engine/core/error.h"

namespace vernier::cuda {
namespace {

template <class Function>
void find(Function& function, const char* name) {
    function = find_function<Function>(name);
    if (function == nullptr) {
        throw unmet("the cuBLASLt that is installed has no {}", name);
    }
}

CublasLt load() {
    load_library(fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR),
                 "install the CUDA toolkit, or add its libraries to LD_LIBRARY_PATH");
    CublasLt lt{};
    find(lt.version, "cublasLtGetVersion");
    find(lt.create, "cublasLtCreate");
    find(lt.destroy, "cublasLtDestroy");
    find(lt.status_name, "cublasLtGetStatusName");
    find(lt.init_operation, "cublasLtMatmulDescInit_internal");
    find(lt.set_operation, "cublasLtMatmulDescSetAttribute");
    find(lt.init_layout, "cublasLtMatrixLayoutInit_internal");
    find(lt.set_layout, "cublasLtMatrixLayoutSetAttribute");
    find(lt.init_preference, "cublasLtMatmulPreferenceInit_internal");
    find(lt.set_preference, "cublasLtMatmulPreferenceSetAttribute");
    find(lt.heuristic, "cublasLtMatmulAlgoGetHeuristic");
    find(lt.matmul, "cublasLtMatmul");
    return lt;
}

} // namespace

const CublasLt& cublaslt() {
    static const CublasLt loaded = load();
    return loaded;
}

void check(cublasStatus_t status, std::string_view action) {
    if (status == CUBLAS_STATUS_ALLOC_FAILED) {
        throw unmet("cuBLASLt failed to {}: the GPU or the host is out of memory", action);
    }
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw unmet("cuBLASLt failed to {}: {}", action, cublaslt().status_name(status));
    }
}

} // namespace vernier::cuda
