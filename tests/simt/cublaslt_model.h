#pragma once

// A model of cuBLASLt for the emulated GPU. It defines the calls that need a GPU: the handle's, the heuristic and the
// product. Descriptors remain the real library's. It follows NVIDIA's manual and shares no code with the backend.

#include <cstdint>
#include <string>

namespace vernier::simt {

struct BlasModel {
    bool offers_algorithms = true; ///< If not, the heuristic succeeds and finds nothing, as the real one may.
    bool offers_epilogues = true;  ///< If not, it finds nothing for a product that has one.
    std::int64_t heuristics = 0;   ///< Queries, whatever their answer.
    std::int64_t products = 0;     ///< That ran, within graphs or not.
    std::string last_refusal;      ///< The rule that the last refused call broke.
};

BlasModel& blas_model();

} // namespace vernier::simt
