#pragma once

#include <string_view>

#include <cublasLt.h>

namespace vernier::cuda {

/// The functions of cuBLASLt that are used. The library is loaded only when a GPU is, so that the program starts on a
/// machine that lacks it.
struct CublasLt {
    decltype(&cublasLtGetVersion) version;
    decltype(&cublasLtCreate) create;
    decltype(&cublasLtDestroy) destroy;
    decltype(&cublasLtGetStatusName) status_name;
    decltype(&cublasLtMatmulDescInit_internal) init_operation;
    decltype(&cublasLtMatmulDescSetAttribute) set_operation;
    decltype(&cublasLtMatrixLayoutInit_internal) init_layout;
    decltype(&cublasLtMatrixLayoutSetAttribute) set_layout;
    decltype(&cublasLtMatmulPreferenceInit_internal) init_preference;
    decltype(&cublasLtMatmulPreferenceSetAttribute) set_preference;
    decltype(&cublasLtMatmulAlgoGetHeuristic) heuristic;
    decltype(&cublasLtMatmul) matmul;
};

/// Throws an Error if it cannot be loaded.
const CublasLt& cublaslt();

/// Throws an Error unless the call succeeded. `action` completes "cuBLASLt failed to ...".
void check(cublasStatus_t status, std::string_view action);

} // namespace vernier::cuda
