// Each pass over a row waits for a sum across lanes from the pass before it. So a few rows go through each pass
// together, which lets the processor work on one while it waits for another.

#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

constexpr Index most_rows = 8;

/// Few enough to stay in L1.
Index rows_together(Index width) {
    return min(max(2048 / width, 1), most_rows);
}

/// Some rows of x, normalized as they are read. The backward pass makes this again, so that nothing has to be saved.
template <class Known>
class Normalized {
public:
    /// In two passes, because E[x^2] - E[x]^2 cancels when the mean is large.
    Normalized(const Norm& spec, Input x, Index rows) : x_(x), width_(spec.width) {
        const auto width = static_cast<float>(spec.width);
        for (Index row = 0; spec.centered && row < rows; ++row) {
            Floats sums{};
            for_each_vector(width_, [&](Index i, Index count) { sums += centered(row, i, count); });
            means_[row] = sum_of_lanes(sums) / width;
        }
        for (Index row = 0; row < rows; ++row) {
            Floats squares{};
            for_each_vector(width_, [&](Index i, Index count) {
                const Floats deviation = first_lanes(centered(row, i, count), count);
                squares += deviation * deviation;
            });
            factors_[row] = 1.0F / __builtin_sqrtf(sum_of_lanes(squares) / width + spec.epsilon);
        }
    }

    [[nodiscard]] Floats operator()(Index row, Index i, Index count) const {
        return centered(row, i, count) * factors_[row];
    }
    [[nodiscard]] float inverse_deviation(Index row) const { return factors_[row]; }

private:
    [[nodiscard]] Floats centered(Index row, Index i, Index count) const {
        return load(Known{}(x_) + (row * width_ + i), count) - means_[row];
    }

    Input x_;
    Index width_;
    float means_[most_rows] = {};
    float factors_[most_rows] = {};
};

Floats gain(const Norm& spec, Index i, Index count) {
    return spec.weight ? load(spec.weight + i, count) + spec.offset : splat(spec.offset);
}

template <class Known>
Floats with_residual(const Norm& spec, Floats result, Index at, Index count) {
    return spec.residual ? result + load(Known{}(spec.residual) + at, count) : result;
}

Norm from_element(Norm spec, Index at) {
    spec.residual = advanced(spec.residual, at);
    return spec;
}

template <class Known>
void norm_rows(const Norm spec, Known known, Input x, Output y, Index rows) {
    const Normalized<Known> normalized(spec, x, rows);
    for (Index row = 0; row < rows; ++row) {
        for_each_vector(spec.width, [&](Index i, Index count) {
            const Floats scaled = normalized(row, i, count) * gain(spec, i, count);
            const Floats shifted = spec.bias ? scaled + load(spec.bias + i, count) : scaled;
            const Index at = row * spec.width + i;
            store(known(y) + at, with_residual<Known>(spec, shifted, at, count), count);
        });
    }
}

template <class Known>
void norm_backward_rows(const Norm spec, Known known, Input x, Input dy, Output dx, float* d_weight, float* d_bias,
                        Index rows) {
    const Normalized<Known> normalized(spec, x, rows);
    const auto width = static_cast<float>(spec.width);
    float means[most_rows];
    float projections[most_rows];
    for (Index row = 0; row < rows; ++row) {
        Floats sums{};
        Floats products{};
        for_each_vector(spec.width, [&](Index i, Index count) {
            const Floats incoming = load(known(dy) + (row * spec.width + i), count);
            const Floats weighted = incoming * gain(spec, i, count);
            const Floats value = normalized(row, i, count);
            sums += weighted;
            products += weighted * value;
            if (d_weight != nullptr) {
                store(d_weight + i, load(d_weight + i, count) + incoming * value, count);
            }
            if (d_bias != nullptr) {
                store(d_bias + i, load(d_bias + i, count) + incoming, count);
            }
        });
        means[row] = spec.centered ? sum_of_lanes(sums) / width : 0.0F;
        projections[row] = sum_of_lanes(products) / width;
    }
    for (Index row = 0; row < rows; ++row) {
        for_each_vector(spec.width, [&](Index i, Index count) {
            const Index at = row * spec.width + i;
            const Floats weighted = load(known(dy) + at, count) * gain(spec, i, count);
            const Floats centered = weighted - means[row] - normalized(row, i, count) * projections[row];
            store(known(dx) + at, with_residual<Known>(spec, centered * normalized.inverse_deviation(row), at, count),
                  count);
        });
    }
}

} // namespace

void norm(const Norm& spec, Input x, Output y, Index rows) {
    const Index together = rows_together(spec.width);
    const auto body = [&](auto known) {
        for (Index row = 0; row < rows; row += together) {
            const Index at = row * spec.width;
            norm_rows(from_element(spec, at), known, x + at, y + at, min(together, rows - row));
        }
    };
    assuming_alike(body, y, x, spec.residual);
}

void norm_backward(const Norm& spec, Input x, Input dy, Output dx, float* d_weight, float* d_bias, Index rows) {
    const Index together = rows_together(spec.width);
    const auto body = [&](auto known) {
        for (Index row = 0; row < rows; row += together) {
            const Index at = row * spec.width;
            norm_backward_rows(from_element(spec, at), known, x + at, dy + at, dx + at, d_weight, d_bias,
                               min(together, rows - row));
        }
    };
    assuming_alike(body, dx, x, dy, spec.residual);
}

} // namespace vernier::kernels::VERNIER_ISA
