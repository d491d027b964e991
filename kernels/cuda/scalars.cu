// The decisions within a step. They are made on the GPU, so that the host waits for none of them. Each is one warp.

#include "kernels/cuda/floats.h"
#include "kernels/cuda/grid.h"

namespace vernier::kernels::cuda {
namespace {

__global__ void clip_factor(ClipFactor p) {
    double sum = 0;
    for (Index i = lane(); i < p.count; i += warp_size) {
        sum += *p.sums[i];
    }
    const double norm = sqrt(across_lanes(sum, Sum{}));
    if (lane() == 0) {
        const double ratio = p.max_norm / (norm + 1e-6);
        *p.norm = static_cast<float>(norm);
        *p.factor = p.max_norm == 0 || ratio > 1 ? 1 : static_cast<float>(ratio);
    }
}

__global__ void scale_loss(ScaleLoss p) {
    if (lane() == 0) {
        *p.product = *p.weight * *p.scale;
    }
}

__global__ void guard(Guard p) {
    if (lane() == 0) {
        const auto accepts = [](float value, float limit) { return is_finite(value) && value <= limit; };
        const bool taken = accepts(*p.loss, *p.loss_limit) && accepts(*p.norm, *p.norm_limit);
        *p.gradient_scale = taken ? *p.clip_factor / (p.scale != nullptr ? *p.scale : 1) : NAN;
    }
}

__global__ void update_scale(UpdateScale p) {
    if (lane() == 0) {
        const std::int32_t finite_steps = *p.finite_steps + 1;
        const bool overflowed = !is_finite(*p.norm);
        const bool grows = !overflowed && finite_steps >= p.interval;
        const double factor = overflowed ? p.backoff : (grows ? p.growth : 1);
        *p.next_scale = static_cast<float>(fmin(fmax(*p.scale * factor, p.floor), p.ceiling));
        *p.next_finite_steps = overflowed || grows ? 0 : finite_steps;
    }
}

constexpr Grid one_warp{1, warp_size};

} // namespace

template <>
void enqueue(const ClipFactor& arguments, cudaStream_t stream) {
    launch(clip_factor, one_warp, stream, arguments);
}

template <>
void enqueue(const ScaleLoss& arguments, cudaStream_t stream) {
    launch(scale_loss, one_warp, stream, arguments);
}

template <>
void enqueue(const Guard& arguments, cudaStream_t stream) {
    launch(guard, one_warp, stream, arguments);
}

template <>
void enqueue(const UpdateScale& arguments, cudaStream_t stream) {
    launch(update_scale, one_warp, stream, arguments);
}

} // namespace vernier::kernels::cuda
