#pragma once

#include "engine/core/dtype.h"

#include <optional>
#include <string>
#include <vector>

namespace vernier {

/// How much of one kind of work a kernel did.
struct Count {
    double value = 0;
    bool exact = false; ///< True by construction, and no estimate. Only such a count can set a roof.

    bool operator==(const Count&) const = default;
};

/// One kernel at one size, timed a few times.
struct CalibrationRow {
    std::string backend;
    /// "copy", "scale", "add", "triad", "peak", "matmul" or "launch". A file may hold others.
    std::string kernel;
    std::string shape;        ///< Of a product: "m x n x k". Of a CPU's peak in bf16: its unit.
    DType input = DType::F32; ///< As in Arithmetic, so E4M3 stands for fp8.
    bool native = true;       ///< False if the device computes in a wider type, and rounds to this one.
    Index working_set = 0;    ///< The bytes that it touches, over all threads.
    Index timings = 1;
    double seconds = 0; ///< Of one pass, product or launch, in the fastest timing. The counts are for one too.
    double median_seconds = 0;
    Count flops;
    Count bytes;
    /// Of a CPU's peak: the share of its cores' time that it had, in its median timing.
    std::optional<double> core_share;

    [[nodiscard]] bool constrains_compute() const { return flops.exact && flops.value > 0; }
    [[nodiscard]] bool constrains_memory() const { return bytes.exact && bytes.value > 0 && working_set > 0; }
    [[nodiscard]] double flops_per_second() const { return flops.value / seconds; }
    [[nodiscard]] double bytes_per_second() const { return bytes.value / seconds; }
    /// How much slower than the fastest timing the median was: 0.05 for 5%.
    [[nodiscard]] double spread() const { return median_seconds / seconds - 1; }

    bool operator==(const CalibrationRow&) const = default;
};

/// What was timed. It holds nothing that tells one computer from another of its kind.
struct CalibratedMachine {
    std::string backend;        ///< DeviceSpec::name
    std::string description;    ///< DeviceSpec::description: the hardware, the instruction set and the GEMM.
    Index threads = 1;          ///< DeviceSpec::threads
    Index last_cache_bytes = 0; ///< As the system reports it. Zero if it does not.

    [[nodiscard]] bool is_gpu() const { return backend == "cuda" || backend == "vulkan"; }

    [[nodiscard]] std::string describe() const {
        const std::string team = ", " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
        return backend + " (" + description + (is_gpu() ? "" : team) + ")";
    }

    /// The least working set that can stand for main memory. The factor is STREAM's.
    [[nodiscard]] Index beyond_caches() const { return 4 * last_cache_bytes; }

    bool operator==(const CalibratedMachine&) const = default;
};

/// One occasion on which rows were added.
struct CalibrationRun {
    std::string date;    ///< UTC, as in ISO 8601.
    std::string release; ///< Of Vernier.
    std::string method;  ///< In words.
    double seconds = 0;
    Index rows = 0; ///< They follow those of the calibration runs before it.

    bool operator==(const CalibrationRun&) const = default;
};

/// Measurements, and nothing that is derived from them: fit_roofline() does that.
struct Calibration {
    CalibratedMachine machine;
    std::vector<CalibrationRun> calibration_runs;
    std::vector<CalibrationRow> rows;

    bool operator==(const Calibration&) const = default;
};

} // namespace vernier
