#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

Floats load_apart(Input from, Index stride, Index count) {
    Floats v{};
    for (Index i = 0; i < (stride == 0 ? 1 : count); ++i) {
        v[i] = from.format == Format::F32 ? from.floats()[i * stride] : load_slowly(from + i * stride, 1)[0];
    }
    return stride == 0 ? splat(v[0]) : v;
}

[[gnu::always_inline]] inline Floats load_strided(Input from, Index stride, Index count) {
    return stride == 1 ? load(from, count) : load_apart(from, stride, count);
}

/// Unlike max(), it keeps a NaN from either side.
inline Floats larger(Floats peak, Floats x) {
    return (x > peak) | is_nan(x) ? x : peak;
}

template <Combine How, class Known>
class Reducer {
public:
    explicit Reducer(const Einsum& problem) : p_(problem) {}

    void write(Offsets at, const TermRange& range) const {
        const Loop lane = p_.terms.lane;
        const auto moved = [&](Index i) {
            return Offsets{at.a + i * lane.a, at.b + i * lane.b, at.out + i * lane.out};
        };
        if (lane.out != 0) {
            for_each_vector(lane.extent, [&](Index i, Index count) {
                const Floats own = How == Combine::Matches ? load(p_.own + (at.out + i), count) : Floats{};
                finish(at.out + i, reduce(moved(i), range, own, count), count);
            });
            return;
        }
        const Floats own = How == Combine::Matches ? splat(load(p_.own + at.out, 1)[0]) : Floats{};
        Floats total = splat(neutral);
        for_each_vector(lane.extent, [&](Index i, Index count) {
            total = combined(total, first_lanes(reduce(moved(i), range, own, count), count, neutral));
        });
        for (Index width = lanes; width > 1; width /= 2) {
            total = combined(interleave<0>(total, total), interleave<1>(total, total));
        }
        finish(at.out, total, 1);
    }

private:
    static constexpr float neutral = How == Combine::Max ? -infinity : 0.0F;

    static Floats combined(Floats total, Floats x) { return How == Combine::Max ? larger(total, x) : total + x; }

    [[nodiscard]] Floats term(Index a, Index b, Floats own, Index count) const {
        const Floats x = load_strided(Known{}(p_.a) + a, p_.terms.lane.a, count);
        const Floats y =
            How != Combine::Max && p_.b ? load_strided(Known{}(p_.b) + b, p_.terms.lane.b, count) : splat(1);
        return How == Combine::Matches ? (x == own ? y : Floats{}) : x * y;
    }

    /// A long sum goes in parts, which keeps its rounding small.
    [[nodiscard]] Floats reduce(Offsets at, const TermRange& range, Floats own, Index count) const {
        const Terms& all = p_.terms;
        Floats total = splat(neutral);
        for (Index turn = 0; turn < all.sums; ++turn) {
            Offsets from = offsets_at(all.summed, all.summed_count, turn);
            for (Index i = 0; i < all.run.extent; ++i, from.a += all.run.a, from.b += all.run.b) {
                Floats part = splat(neutral);
                for (const Term* t = all.terms + range.first; t != all.terms + range.end; ++t) {
                    part = combined(part, term(at.a + from.a + t->a, at.b + from.b + t->b, own, count));
                }
                total = combined(total, part);
            }
        }
        return total;
    }

    void finish(Index out, Floats total, Index count) const {
        store(p_.out + out, p_.dividend ? load(p_.dividend + out, count) / total : total * p_.scale, count);
    }

    Einsum p_;
};

template <Combine How, class Known>
[[gnu::flatten]] void reduce_places(const Einsum& problem, Index first, Index count) {
    const Reducer<How, Known> reducer(problem);
    const Terms& all = problem.terms;
    for (Index turn = first / all.range_count, i = first % all.range_count; count > 0; ++turn, i = 0) {
        const Offsets at = offsets_at(all.kept, all.kept_count, turn);
        for (; i < all.range_count && count > 0; ++i, --count) {
            reducer.write({at.a, at.b, at.out + all.ranges[i].out}, all.ranges[i]);
        }
    }
}

template <Combine How>
void reduce_places(const Einsum& problem, Index first, Index count) {
    if (problem.a.format == Format::F32 && problem.b.format == Format::F32) {
        reduce_places<How, Assume<Format::F32>>(problem, first, count);
    } else {
        reduce_places<How, AssumeNothing>(problem, first, count);
    }
}

} // namespace

void einsum(const Einsum& problem, Index first, Index count) {
    switch (problem.combine) {
    case Combine::Sum:
        return reduce_places<Combine::Sum>(problem, first, count);
    case Combine::Max:
        return reduce_places<Combine::Max>(problem, first, count);
    case Combine::Matches:
        return reduce_places<Combine::Matches>(problem, first, count);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
