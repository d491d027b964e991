#include "engine/tools/tuning/kernel_search.h"

#include "engine/core/rounding.h"
#include "engine/runtime/transfer.h"
#include "engine/runtime/tuning.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace vernier {
namespace {

std::vector<float> read_block(Stream& stream, BufferView tensor, DType dtype, Index first, Index count) {
    std::vector<std::byte> stored(count * size_of(dtype));
    stream.download(tensor.part(first * size_of(dtype), std::ssize(stored)), stored);
    stream.wait();
    std::vector<float> values(count);
    convert(dtype, stored, DType::F32, std::as_writable_bytes(std::span(values)));
    return values;
}

double difference(Stream& stream, const TensorType& type, BufferView actual, BufferView expected) {
    double errors = 0;
    double squares = 0;
    for (Index first = 0; first < type.shape.elements(); first += block_elements) {
        const Index count = std::min(block_elements, type.shape.elements() - first);
        const std::vector<float> got = read_block(stream, actual, type.dtype, first, count);
        const std::vector<float> wanted = read_block(stream, expected, type.dtype, first, count);
        for (Index i = 0; i < count; ++i) {
            if (std::isfinite(got[i]) != std::isfinite(wanted[i])) {
                return HUGE_VAL;
            }
            if (const double x = wanted[i]; std::isfinite(x)) {
                errors += (got[i] - x) * (got[i] - x);
                squares += x * x;
            }
        }
    }
    return errors == 0 ? 0 : std::sqrt(errors / squares);
}

using Verdict = KernelCandidate::Verdict;

/// The cost models are rough, so only what they put further behind than this goes untimed.
constexpr double most_predicted = 1.05;
/// A candidate has to take less than this share of the best one's time, twice. A smaller gain is as likely noise.
constexpr double winning_ratio = 0.98;
/// The same for one that would bring a library into the process, with the memory that that takes.
constexpr double ratio_worth_a_library = 0.9;
constexpr double race_seconds = 0.03;

class KernelSearch {
public:
    KernelSearch(Device& device, const KernelRequest& request, const Monitor& monitor)
        : device_(&device),
          request_(&request),
          monitor_(&monitor),
          expected_(device, request.types.outputs),
          actual_(device, request.types.outputs),
          best_(prepare(request.choice, expected_)),
          tried_{request.choice.reason} {
        result_.tolerance = reordering_tolerance(*request.op, request.types);
        best_->run();
        const Timing timing = time_in_turns({best_.get()}, race_seconds, 1, monitor).front();
        result_.candidates.push_back(
            {.note = request.choice.reason, .is_native = request.choice.is_native, .timing = timing});
        trial_seconds_ = timing.median + 2 * std::max(timing.median, race_seconds);
    }

    /// Leaves out one that comes to the same kernel as an earlier one.
    void consider(const Alternative& alternative, double seconds) {
        KernelCandidate candidate{.settings = result_.best, .predicted = alternative.predicted};
        candidate.settings[alternative.knob] = alternative.value;
        const Selection selection = select_tuned(device_->target(), *request_->op, request_->types, candidate.settings);
        const auto* choice = std::get_if<KernelChoice>(&selection);
        candidate.note = choice != nullptr ? choice->reason : std::get<Unsupported>(selection).reason;
        if (!tried_.insert(candidate.note).second) {
            return;
        }
        if (choice == nullptr) {
            candidate.verdict = Verdict::Unavailable;
        } else if (alternative.predicted > most_predicted) {
            candidate.verdict = Verdict::Pruned;
        } else if (stopwatch_.seconds() + trial_seconds_ > seconds) {
            candidate.verdict = Verdict::OutOfTime;
        } else {
            candidate.verdict = put_to_trial(*choice, candidate);
        }
        result_.candidates.push_back(std::move(candidate));
    }

    [[nodiscard]] SearchedKernel finish() { return std::move(result_); }

private:
    [[nodiscard]] std::unique_ptr<LoneKernel> prepare(const KernelChoice& choice, const Buffers& outputs) const {
        return std::make_unique<LoneKernel>(
            *device_, KernelRequest{request_->op, request_->types, choice, request_->inputs, outputs.views()});
    }

    Verdict put_to_trial(const KernelChoice& choice, KernelCandidate& candidate) {
        std::unique_ptr<LoneKernel> kernel;
        try {
            kernel = prepare(choice, actual_);
        } catch (const Error& error) {
            candidate.note = error.what();
            return Verdict::Unavailable;
        }
        candidate.is_native = choice.is_native;
        const double difference = run_and_compare(*kernel);
        candidate.difference = difference;
        if (difference > result_.tolerance) {
            return Verdict::Wrong;
        }
        const double needed =
            choice.library_bytes > best_->choice().library_bytes ? ratio_worth_a_library : winning_ratio;
        double ratio = race(*kernel, candidate);
        if (ratio < needed) {
            ratio = race(*kernel, candidate); // The first was chosen for being good, so only this one is a fair figure.
        }
        if (ratio >= needed) {
            return Verdict::NotFaster;
        }
        best_ = std::move(kernel);
        result_.best = candidate.settings;
        result_.time_ratio *= ratio;
        return Verdict::Faster;
    }

    /// All ones is a NaN in every float type, so an element that the kernel leaves unwritten shows.
    double run_and_compare(LoneKernel& kernel) const {
        for (const BufferView output : actual_.views()) {
            kernel.stream().fill(output, std::byte{0xFF});
        }
        kernel.run();
        return largest_difference(kernel.stream(), request_->types.outputs, actual_, expected_);
    }

    /// Returns its time over the best one's.
    double race(LoneKernel& kernel, KernelCandidate& candidate) {
        const std::vector<Timing> timings = time_in_turns({best_.get(), &kernel}, race_seconds, 1, *monitor_);
        candidate.timing = timings[1];
        if (std::optional<Timing>& usual = result_.candidates.front().timing; result_.best.empty()) {
            usual = std::ranges::min(usual.value_or(timings[0]), timings[0], {}, &Timing::median);
        }
        return timings[1].median / timings[0].median;
    }

    Stopwatch stopwatch_;
    Device* device_;
    const KernelRequest* request_;
    const Monitor* monitor_;
    Buffers expected_;
    Buffers actual_;
    std::unique_ptr<LoneKernel> best_;
    std::set<std::string> tried_; ///< Each kernel's words for itself, which tell it from the others.
    double trial_seconds_ = 0;
    SearchedKernel result_;
};

} // namespace

/// The rounding errors of a sum of n terms add like a random walk, to below sqrt(n) of the accumulator's unit roundoff
/// u, and an op is at most four sums deep. Elementary functions add 32 u. Then a value that is stored or multiplied in
/// a narrow type may fall on the other side of a rounding, which costs 2 u of that type, in each of two places.
double reordering_tolerance(const Op& op, const Signature& types) {
    Index terms = 1;
    for (const TensorType& input : types.inputs) {
        terms = std::max({terms, input.shape.rows(), input.shape.columns()});
    }
    const auto roundoff = [](DType dtype) { return format_of(is_scaled(dtype) ? DType::E5M2 : dtype).unit_roundoff(); };
    double narrowest = op.rounds_inside() ? roundoff(types.arithmetic.input) : 0;
    for (const TensorType& output : types.outputs) {
        narrowest = std::max(narrowest, roundoff(output.dtype));
    }
    return 4 * std::sqrt(static_cast<double>(terms)) * roundoff(types.arithmetic.accumulation) +
           32 * roundoff(DType::F32) + 4 * narrowest;
}

double largest_difference(Stream& stream, const Types& types, const Buffers& actual, const Buffers& expected) {
    double largest = 0;
    for (Index i = 0; i < std::ssize(types); ++i) {
        largest = std::max(largest, difference(stream, types[i], actual[i], expected[i]));
    }
    return largest;
}

std::string_view name_of(KernelCandidate::Verdict verdict) {
    constexpr std::array names{"default", "faster", "not faster", "pruned", "out of time", "unavailable", "wrong"};
    return names.at(static_cast<std::size_t>(verdict));
}

SearchedKernel search_kernel(Device& device, const KernelRequest& request, bool tries_providers, double seconds,
                             const Monitor& monitor) {
    std::multimap<double, Alternative> by_promise;
    for (const Alternative& alternative : device.target().alternatives(*request.op, request.types)) {
        if (tries_providers || alternative.knob != "provider") {
            by_promise.emplace(alternative.predicted, alternative);
        }
    }
    KernelSearch search(device, request, monitor);
    for (const auto& [predicted, alternative] : by_promise) {
        search.consider(alternative, seconds);
    }
    return search.finish();
}

} // namespace vernier
