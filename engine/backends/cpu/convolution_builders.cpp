#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/convolution.h"

namespace vernier::cpu {
namespace {

using kernels::Format;
using Pass = ops::Convolution::Pass;

std::vector<Index> grid(Index rows, Index row_step, Index columns, Index column_step) {
    std::vector<Index> offsets(rows * columns);
    for (Index i = 0; i < std::ssize(offsets); ++i) {
        offsets[i] = i / columns * row_step + i % columns * column_step;
    }
    return offsets;
}

/// The three passes, an image a task. Each works on a padded fp32 copy of its image, in which a window's element lies
/// at the window's offset plus the element's own.
class Convolver {
public:
    Convolver(const ops::Convolution& op, const Signature& types)
        : size_(op.size),
          line_(size_.across.padded() * size_.channels),
          windows_(grid(size_.down.output, size_.down.stride * line_, size_.across.output,
                        size_.across.stride * size_.channels)),
          taps_(grid(size_.down.taps, size_.down.dilation * line_, size_.across.taps,
                     size_.across.dilation * size_.channels)),
          pixels_(grid(1, 0, size_.pixels(), size_.filters)),
          filters_(grid(1, 0, size_.filters, 1)),
          rounding_{input_rounding(types.arithmetic, types.inputs[0].dtype),
                    input_rounding(types.arithmetic, types.inputs[1].dtype)},
          parts_(op.pass == Pass::KernelGradient ? std::min(size_.batch, most_parts) : 1) {
        for (Index i = 0; i < size_.depth(); ++i) {
            depths_.push_back(taps_[i / size_.channels] + i % size_.channels);
        }
    }

    /// A copy of the kernel, one that is transposed for each part, and then each thread's image and result.
    [[nodiscard]] Index workspace_floats(Index threads) const { return thread_offset(threads); }

    void forward(const Call& call) const {
        float* transposed = call.workspace + kernel_floats();
        transpose(widened(call, 1, 0, size_.kernel().elements(), call.workspace), size_.filters, size_.depth(),
                  transposed);
        call.for_each(size_.batch, [&](Index sample, Index thread) {
            float* image = pad(call, sample, thread);
            const kernels::Output out = call.out(0) + sample * result_floats();
            float* sums = out.format == Format::F32 ? out.floats() : image + image_floats();
            call.kernels->listed_gemm({size_.pixels(), size_.filters, size_.depth(), image, windows_.data(),
                                       depths_.data(), transposed, size_.filters, sums});
            if (sums != out.floats()) {
                call.kernels->copy(sums, out, result_floats());
            }
        });
    }

    /// Each window's gradient is added to the padded image. Taps that lie side by side go as one product.
    void image_gradient(const Call& call) const {
        const float* kernel = widened(call, 1, 0, size_.kernel().elements(), call.workspace);
        const Index together = size_.across.dilation == 1 ? size_.across.taps : 1;
        call.for_each(size_.batch, [&](Index sample, Index thread) {
            float* image = call.workspace + thread_offset(thread);
            std::fill_n(image, image_floats(), 0.0F);
            const float* dy = widened(call, 0, sample * result_floats(), result_floats(), image + image_floats());
            for (Index tap = 0; tap < std::ssize(taps_); tap += together) {
                call.kernels->listed_gemm({size_.pixels(), together * size_.channels, size_.filters, dy, pixels_.data(),
                                           filters_.data(), kernel + tap * size_.channels, size_.depth(),
                                           image + taps_[tap], windows_.data(), true});
            }
            for_lines(sample, image, [&](Index at, float* padded, Index count) {
                call.kernels->copy(padded, call.out(0) + at, count);
            });
        });
    }

    /// The images are summed in fixed parts, so the result does not depend on the threads.
    void kernel_gradient(const Call& call) const {
        float* total = call.workspace + kernel_floats();
        call.for_each(parts_, [&](Index part, Index thread) {
            for (Index sample = part; sample < size_.batch; sample += parts_) {
                float* image = pad(call, sample, thread);
                const float* dy = widened(call, 1, sample * result_floats(), result_floats(), image + image_floats());
                call.kernels->listed_gemm({size_.depth(), size_.filters, size_.pixels(), image, depths_.data(),
                                           windows_.data(), dy, size_.filters, total + part * kernel_floats(), nullptr,
                                           sample != part});
            }
        });
        const Index count = size_.kernel().elements();
        for (Index part = 1; part < parts_; ++part) {
            call.kernels->add(total, total + part * kernel_floats(), total, count);
        }
        transpose(total, size_.depth(), size_.filters, call.workspace);
        call.kernels->copy(call.workspace, call.out(0), count);
    }

private:
    static constexpr Index most_parts = 16;

    [[nodiscard]] Index kernel_floats() const { return whole_lines(size_.kernel().elements()); }
    [[nodiscard]] Index image_floats() const { return whole_lines(size_.down.padded() * line_); }
    [[nodiscard]] Index result_floats() const { return size_.pixels() * size_.filters; }
    [[nodiscard]] Index thread_offset(Index thread) const {
        return (1 + parts_) * kernel_floats() + thread * (image_floats() + whole_lines(result_floats()));
    }

    static void transpose(const float* from, Index rows, Index columns, float* to) {
        for (Index column = 0; column < columns; ++column) {
            for (Index row = 0; row < rows; ++row) {
                *to++ = from[row * columns + column];
            }
        }
    }

    /// Part of an operand, as the floats that are multiplied: where it lies, or else in `room`.
    const float* widened(const Call& call, Index input, Index first, Index count, float* room) const {
        const kernels::Input values = call.in(input) + first;
        if (values.format == Format::F32 && rounding_.at(input) == Format::F32) {
            return values.floats();
        }
        call.kernels->round(values, rounding_.at(input), 1, room, count);
        return room;
    }

    /// Calls `visit(offset in the tensor, place in the padded image, count)` for each line of one image.
    template <class Visit>
    void for_lines(Index sample, float* image, const Visit& visit) const {
        const Index count = size_.across.input * size_.channels;
        for (Index y = 0; y < size_.down.input; ++y) {
            visit((sample * size_.down.input + y) * count,
                  image + (y + size_.down.padding) * line_ + size_.across.padding * size_.channels, count);
        }
    }

    [[nodiscard]] float* pad(const Call& call, Index sample, Index thread) const {
        float* image = call.workspace + thread_offset(thread);
        std::fill_n(image, image_floats(), 0.0F);
        for_lines(sample, image, [&](Index at, float* padded, Index count) {
            call.kernels->round(call.in(0) + at, rounding_[0], 1, padded, count);
        });
        return image;
    }

    ops::ConvolutionSize size_;
    Index line_; ///< The floats in a row of the padded image.
    // Offsets in the padded image: of each window, and from there of each tap and of each tap's channels.
    std::vector<Index> windows_, taps_, depths_;
    // Offsets in a result.
    std::vector<Index> pixels_, filters_;
    std::array<Format, 2> rounding_;
    Index parts_;
};

BuiltKernel convolution(const ops::Convolution& op, const Signature& types, const Machine& machine) {
    constexpr std::array passes{&Convolver::forward, &Convolver::image_gradient, &Convolver::kernel_gradient};
    const Convolver convolver(op, types);
    return {"an image a task, multiplied where it lies, with no matrix of windows",
            convolver.workspace_floats(machine.threads),
            [=, pass = passes.at(static_cast<std::size_t>(op.pass))](const Call& call) { (convolver.*pass)(call); }};
}

} // namespace

void add_convolution_builders(LoweringTable& table) {
    table.add(convolution);
}

} // namespace vernier::cpu
