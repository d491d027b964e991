#include "engine/jobs/gemm.h"

#include "engine/backends/registry.h"
#include "engine/core/units.h"
#include "engine/ops/fused_matmul.h"
#include "engine/tools/providers.h"
#include "engine/tools/tuning/lone_kernel.h"
#include "engine/train/trusted_device.h"

#include <algorithm>
#include <cmath>

namespace vernier {

/// A product on one device, with the buffers that its operands are copied to.
class GemmRunner {
public:
    GemmRunner(std::unique_ptr<Device> device, const ProductCase& product, bool adds)
        : device_(std::move(device)),
          op_(product.shape.transposes, {.addend = adds}),
          types_(product.types()),
          operands_(*device_, types_.inputs),
          result_(*device_, types_.outputs),
          kernel_(*device_, request()) {}

    [[nodiscard]] const KernelChoice& choice() const { return kernel_.choice(); }

    void run(std::span<const std::byte> a, std::span<const std::byte> b, std::span<std::byte> c) {
        require_size("a", a, types_.inputs[0]);
        require_size("b", b, types_.inputs[1]);
        require_size("c", c, types_.outputs[0]);
        Stream& stream = kernel_.stream();
        stream.upload(a, operands_[0]);
        stream.upload(b, operands_[1]);
        if (op_.epilogue.addend) {
            stream.upload(c, result_[0]);
        }
        kernel_.run();
        stream.download(result_[0], c);
        stream.wait();
    }

    /// The median of a few whole runs.
    double measure() {
        constexpr Index runs = 3;
        const std::vector<std::byte> a(types_.inputs[0].bytes());
        const std::vector<std::byte> b(types_.inputs[1].bytes());
        std::vector<std::byte> c(types_.outputs[0].bytes());
        std::vector<double> seconds(runs);
        std::ranges::generate(seconds, [&] {
            const Stopwatch stopwatch;
            run(a, b, c);
            return stopwatch.seconds();
        });
        return Timing::of(seconds).median;
    }

private:
    [[nodiscard]] KernelRequest request() const {
        KernelRequest request{&op_, types_, {}, operands_.views(), result_.views()};
        if (op_.epilogue.addend) {
            request.types.inputs.push_back(types_.outputs[0]);
            request.inputs.push_back(result_[0]);
        }
        request.choice = require_kernel(device_->target(), op_, request.types);
        return request;
    }

    static void require_size(std::string_view name, std::span<const std::byte> given, const TensorType& type) {
        if (std::ssize(given) != type.bytes()) {
            throw bad_input("gemm: {} has {} elements, and must be {}", name, std::ssize(given) / size_of(type.dtype),
                            to_string(type));
        }
    }

    std::unique_ptr<Device> device_;
    ops::FusedMatMul op_;
    Signature types_;
    Buffers operands_;
    Buffers result_;
    LoneKernel kernel_;
};

namespace {

/// The operands are in the host's memory, and a GPU gets them over a link of about this speed.
constexpr double link_bytes_per_second = 12e9;
constexpr double link_latency = 30e-6;

double predicted_seconds(const DeviceSpec& device, const ProductCase& product) {
    const Cost cost{product.shape.flops(), ops::MatMul({}).bytes(product.types())};
    return device.nominal_seconds(cost, product.input) +
           (device.gpu ? link_latency + cost.bytes / link_bytes_per_second : 0);
}

struct Entrant {
    GemmCandidate candidate;
    const Backend* backend = nullptr;
    DeviceOptions options;
};

/// A prediction cannot tell a backend's providers apart, so without measuring each backend enters its default.
std::vector<Entrant> entrants_for(const GemmRequest& request, const ProductCase& product) {
    std::vector<Entrant> all;
    const std::string gpu = request.device == "auto" && find_backend("auto").name == "vulkan" ? "vulkan" : "cuda";
    for (const std::string& name :
         request.device == "auto" ? std::vector<std::string>{"cpu", gpu} : std::vector{request.device}) {
        DeviceOptions options{.threads = name == "cpu" ? request.threads : std::nullopt};
        try {
            const Backend& backend = find_backend(name, options);
            const DeviceSpec device = backend.make_target(options)->spec();
            Monitor quiet;
            if (const auto objection =
                    request.device == "auto" && device.gpu ? objection_to(backend, quiet) : std::nullopt) {
                throw unmet("{}", objection->reason);
            }
            for (const std::string& provider :
                 request.measures ? providers_of(backend) : std::vector{backend.resolve(options).gemm}) {
                options.gemm = provider;
                all.push_back(
                    {{name, provider, predicted_seconds(device, product), device.describe()}, &backend, options});
            }
        } catch (const Error& error) {
            if (request.device != "auto") {
                throw error.at("gemm");
            }
            all.push_back({{.device = name, .note = error.what()}});
        }
    }
    return all;
}

void rank(std::vector<Entrant>& entrants) {
    std::ranges::sort(entrants, {}, [](const Entrant& entrant) {
        return std::pair(entrant.candidate.seconds.value_or(HUGE_VAL), entrant.candidate.provider);
    });
}

/// Null, with the reason in the entrant's note, if it cannot be had.
std::unique_ptr<GemmRunner> start(Entrant& entrant, const ProductCase& product, bool adds) {
    try {
        if (entrant.candidate.seconds) {
            auto runner = std::make_unique<GemmRunner>(entrant.backend->open(entrant.options), product, adds);
            entrant.candidate.note = runner->choice().reason;
            return runner;
        }
    } catch (const Error& error) {
        entrant.candidate = {entrant.candidate.device, entrant.candidate.provider, std::nullopt, error.what()};
    }
    return nullptr;
}

std::unique_ptr<GemmRunner> choose(const GemmRequest& request, DType dtype, GemmChoice& choice) {
    if (std::min({request.m, request.n, request.k, request.threads.value_or(1)}) < 1) {
        throw bad_input("gemm: m, n, k and the threads must be at least 1");
    }
    const ProductCase product{{request.m, request.n, request.k, {request.a_transposed, request.b_transposed}}, dtype};
    std::vector<Entrant> entrants = entrants_for(request, product);
    for (Entrant& entrant : entrants) {
        if (const std::unique_ptr<GemmRunner> runner =
                request.measures ? start(entrant, product, request.adds) : nullptr) {
            entrant.candidate.seconds = runner->measure();
        }
    }
    rank(entrants);
    std::unique_ptr<GemmRunner> runner;
    for (Entrant& entrant : entrants) {
        runner = start(entrant, product, request.adds);
        if (runner) {
            break;
        }
    }
    rank(entrants); // The best may have had no room.
    choice.measured = request.measures;
    std::ranges::transform(entrants, std::back_inserter(choice.candidates), &Entrant::candidate);
    if (!runner) {
        throw unmet("gemm: no backend can run this product:\n{}", choice.why());
    }
    return runner;
}

template <class Element>
GemmChoice run_once(const GemmRequest& request, std::span<const Element> a, std::span<const Element> b,
                    std::span<Element> c) {
    Gemm<Element> product(request);
    product(a, b, c);
    return product.choice();
}

} // namespace

std::string GemmChoice::why() const {
    std::string text;
    for (const GemmCandidate& each : candidates) {
        const std::string name = each.provider.empty() ? each.device : each.device + " with " + each.provider;
        if (each.seconds) {
            text += fmt::format("{} {}: {} ({}); {}\n", name, text.empty() ? "is chosen" : "is no faster",
                                format_seconds(*each.seconds), measured ? "measured" : "predicted", each.note);
        } else {
            text += fmt::format("{} is unavailable: {}\n", name, each.note);
        }
    }
    return text;
}

template <class Element>
Gemm<Element>::Gemm(const GemmRequest& request)
    : runner_(choose(request, std::is_same_v<Element, float> ? DType::F32 : DType::F16, choice_)) {}

template <class Element>
Gemm<Element>::~Gemm() = default;
template <class Element>
Gemm<Element>::Gemm(Gemm&&) noexcept = default;
template <class Element>
Gemm<Element>& Gemm<Element>::operator=(Gemm&&) noexcept = default;

template <class Element>
void Gemm<Element>::operator()(std::span<const Element> a, std::span<const Element> b, std::span<Element> c) {
    runner_->run(std::as_bytes(a), std::as_bytes(b), std::as_writable_bytes(c));
}

template class Gemm<float>;
template class Gemm<Fp16Bits>;

GemmChoice gemm(const GemmRequest& request, std::span<const float> a, std::span<const float> b, std::span<float> c) {
    return run_once(request, a, b, c);
}

GemmChoice gemm(const GemmRequest& request, std::span<const Fp16Bits> a, std::span<const Fp16Bits> b,
                std::span<Fp16Bits> c) {
    return run_once(request, a, b, c);
}

} // namespace vernier
