#pragma once

#include "engine/precision/error_model.h"
#include "engine/precision/policy.h"

namespace vernier {

/// A policy that the search considered.
struct Candidate {
    Policy policy;
    Index total_bytes = 0;   ///< Of its training plan's arenas.
    Index process_bytes = 0; ///< Predicted, as a budget counts it.
    double error = 0;
    bool measured = false; ///< If not, the error is predicted.
    double seconds = 0;    ///< Measured, when the goal is the fastest.
};

/// The measured error with one part of the model in 16 bits, and the rest in fp32.
struct Sensitivity {
    std::string module;
    double error = 0;
};

struct SearchResult {
    /// Whether it chose the bits of frozen matrices. An error is then a KL divergence from the model as it is, in nats
    /// for each token. A sensitivity is that of one matrix in q4_0, and `total_bytes` are those of the GGUF file, or of
    /// the process if only a budget was given.
    bool is_of_bits = false;
    Candidate winner;           ///< Its error is on the search's rows. Its notes hold the frontier.
    double confirmed_error = 0; ///< Measured on rows that the search did not see.
    double max_error = 0;
    bool emulated = false;
    DType half = DType::BF16; ///< The 16-bit type that the search chose.
    std::vector<Sensitivity> sensitivities;
    std::vector<Candidate> frontier; ///< From fp32 to the narrowest, or from the fewest bits to the most.
    ErrorModel model;                ///< Calibrated by the sensitivities.
};

} // namespace vernier
