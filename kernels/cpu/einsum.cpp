#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

[[gnu::noinline]] Floats load_apart(Input from, Index stride, Index count) {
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

/// The usual case, which has loops with no branch in them: fp32 operands that are contiguous along the lane.
template <bool HasSecond>
struct Contiguous {
    static Floats first(const Einsum& p, Index at, Index count) { return load(p.a.floats() + at, count); }
    static Floats second(const Einsum& p, Index at, Index count) {
        return HasSecond ? load(p.b.floats() + at, count) : splat(1);
    }
};

/// Operands of any format and stride.
struct Strided {
    static Floats first(const Einsum& p, Index at, Index count) {
        return load_strided(p.a + at, p.terms.lane.a, count);
    }
    static Floats second(const Einsum& p, Index at, Index count) {
        return p.b ? load_strided(p.b + at, p.terms.lane.b, count) : splat(1);
    }
};

template <Combine How, class Operands>
class Reducer {
public:
    explicit Reducer(const Einsum& problem) : p_(problem) {}

    void write(Offsets at, const TermRange& range) const {
        const Loop lane = p_.terms.lane;
        const auto moved = [&](Index i) {
            return Offsets{at.a + i * lane.a, at.b + i * lane.b, at.out + i * lane.out};
        };
        if (lane.out != 0) {
            Index i = 0;
            for (; i + 4 * lanes <= lane.extent; i += 4 * lanes) {
                write_vectors<4>(moved(i), range, lanes);
            }
            for (; i + 2 * lanes <= lane.extent; i += 2 * lanes) {
                write_vectors<2>(moved(i), range, lanes);
            }
            for_each_vector(lane.extent - i,
                            [&](Index j, Index count) { write_vectors<1>(moved(i + j), range, count); });
            return;
        }
        const Vectors<1> own{How == Combine::Matches ? splat(load(p_.own + at.out, 1)[0]) : Floats{}};
        Floats total = splat(neutral);
        for_each_vector(lane.extent, [&](Index i, Index count) {
            total = combined(total, first_lanes(reduce(moved(i), range, own, count).of[0], count, neutral));
        });
        for (Index width = lanes; width > 1; width /= 2) {
            total = combined(interleave<0>(total, total), interleave<1>(total, total));
        }
        finish(at.out, total, 1);
    }

private:
    static constexpr float neutral = How == Combine::Max ? -infinity : 0.0F;

    /// Side by side along the lane. They share the walk through the tables, and their sums do not wait for each other.
    template <Index N>
    struct Vectors {
        Floats of[N];

        template <class Each>
        static Vectors made(const Each& each) {
            Vectors all;
#pragma GCC unroll 4
            for (Index v = 0; v < N; ++v) {
                all.of[v] = each(v);
            }
            return all;
        }
    };

    static Floats combined(Floats total, Floats x) { return How == Combine::Max ? larger(total, x) : total + x; }

    template <Index N>
    void write_vectors(Offsets at, const TermRange& range, Index count) const {
        const auto own = Vectors<N>::made(
            [&](Index v) { return How == Combine::Matches ? load(p_.own + (at.out + v * lanes), count) : Floats{}; });
        const Vectors<N> totals = reduce(at, range, own, count);
#pragma GCC unroll 4
        for (Index v = 0; v < N; ++v) {
            finish(at.out + v * lanes, totals.of[v], count);
        }
    }

    [[nodiscard]] Floats term(Index a, Index b, Floats own, Index count) const {
        const Floats x = Operands::first(p_, a, count);
        const Floats y = How == Combine::Max ? splat(1) : Operands::second(p_, b, count);
        return How == Combine::Matches ? (x == own ? y : Floats{}) : x * y;
    }

    template <Index N>
    [[nodiscard]] Vectors<N> reduce_listed(Index a, Index b, const TermRange& range, const Vectors<N>& own,
                                           Index count) const {
        const Terms& all = p_.terms;
        auto part = Vectors<N>::made([](Index) { return splat(neutral); });
        for (const Term* t = all.terms + range.first; t != all.terms + range.end; ++t) {
            part = Vectors<N>::made([&](Index v) {
                return combined(part.of[v], term(a + t->a + v * lanes * all.lane.a, b + t->b + v * lanes * all.lane.b,
                                                 own.of[v], count));
            });
        }
        return part;
    }

    /// A long sum goes in parts, which keeps its rounding small.
    template <Index N>
    [[nodiscard]] Vectors<N> reduce(Offsets at, const TermRange& range, const Vectors<N>& own, Index count) const {
        const Terms& all = p_.terms;
        if (all.sums * all.run.extent == 1) {
            return reduce_listed(at.a, at.b, range, own, count);
        }
        auto total = Vectors<N>::made([](Index) { return splat(neutral); });
        for (Index turn = 0; turn < all.sums; ++turn) {
            Offsets from = offsets_at(all.summed, all.summed_count, turn);
            for (Index i = 0; i < all.run.extent; ++i, from.a += all.run.a, from.b += all.run.b) {
                const Vectors<N> part = reduce_listed(at.a + from.a, at.b + from.b, range, own, count);
                total = Vectors<N>::made([&](Index v) { return combined(total.of[v], part.of[v]); });
            }
        }
        return total;
    }

    void finish(Index out, Floats total, Index count) const {
        store(p_.out + out, p_.dividend ? load(p_.dividend + out, count) / total : total * p_.scale, count);
    }

    Einsum p_;
};

template <Combine How, class Operands>
[[gnu::flatten]] void reduce_places(const Einsum& problem, Index first, Index count) {
    const Reducer<How, Operands> reducer(problem);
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
    const auto is_plain = [](Input operand, Index stride) { return operand.format == Format::F32 && stride == 1; };
    if (!is_plain(problem.a, problem.terms.lane.a) || (problem.b && !is_plain(problem.b, problem.terms.lane.b))) {
        reduce_places<How, Strided>(problem, first, count);
    } else if (How != Combine::Max && problem.b) {
        reduce_places<How, Contiguous<true>>(problem, first, count);
    } else {
        reduce_places<How, Contiguous<false>>(problem, first, count);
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
