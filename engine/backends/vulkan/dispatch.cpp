#include "engine/backends/vulkan/dispatch.h"

#include "engine/backends/vulkan/dispatch_writer.h"

#include <cmath>
#include <numbers>

namespace vernier::vulkan {
namespace {

using namespace kernels::gpu; // NOLINT(google-build-using-namespace): this file translates each of them
using kernels::Format;

/// What a thread's loading and storing of one element may cost.
constexpr double element_work = 256;

/// So many threads, each of which takes so many elements.
Grid threads_for(Index count, Index elements_each = 1) {
    return {ceil_div(count, 128), 128 * element_work * static_cast<double>(elements_each)};
}

/// A thread for every four elements of a matrix.
Grid vectors_of(Index rows, Index columns, Index turns = 1) {
    return threads_for(rows * ceil_div(columns, 4), 4 * turns);
}

Grid tiles_of(Index count, const Tile& tile, Index depth) {
    return {count, 2 * static_cast<double>(tile.rows * tile.columns * depth), tile.threads()};
}

constexpr Grid one_thread{1, 0, 1};

/// Each overload gives a shader its tensors, its arguments and its constants, in the order in which it declares them.
class Translator : public DispatchWriter {
public:
    Translator(const Machine& machine, const CooperativeShape& shape, const TableStore& store)
        : DispatchWriter(machine.gpu, store), machine_(&machine), shape_(shape) {}

    // Formats

    void operator()(const Clear& p) {
        const Index halves = p.bytes / 2;
        (*this)(Copy{{}, {{p.data, Format::BF16}, 1, halves, halves}});
    }

    void operator()(const Copy& p) { copy(p.from, p.to, nullptr, p.transposes); }
    void operator()(const Gather& p) { copy({p.table, p.y.rows, p.y.columns, p.y.columns}, p.y, p.ids); }

    void operator()(const Dequantize& p) {
        ensure(p.ids != nullptr, "products dequantise as they load");
        copy({p.from.values, p.to.rows, p.from.columns, p.from.stride}, p.to, p.ids);
    }

    void operator()(const Statistics& p) {
        constexpr Index per_group = 8192;
        run("statistics", {ceil_div(p.count, per_group), per_group * element_work}, {p.x, p.largest, p.bins},
            {p.count, per_group});
    }

    void operator()(const ChooseScale& p) { run("choose_scale", one_thread, {p.largest, p.of}); }

    // Pointwise

    void operator()(const Pointwise& p) { pointwise(p.x, p.epilogue); }
    void operator()(const Scale& p) { pointwise(row(p.x, p.count), {row(p.y, p.count)}, 1, p.factor, p.scalar); }
    void operator()(const SoftCap& p) { pointwise(row(p.x, p.count), {row(p.y, p.count)}, 1, 1, nullptr, p.cap); }

    void operator()(const ScaleLoss& p) {
        pointwise(row(Operand(p.weight).address, 1), {row(Operand(p.product).address, 1)}, 1, 1, p.scale);
    }

    void operator()(const Gate& p) { (*this)(GateBackward{p.activation, p.count, p.gate, p.up, {}, {}, p.y}); }

    void operator()(const GateBackward& p) {
        run("gate", vectors_of(1, p.count), all_in_fours({p.gate, p.up, p.d_up, p.dy, p.d_gate}, p.count), {p.count},
            {p.activation});
    }

    void operator()(const Dropout& p) {
        const auto& [random, threshold, scale, places, row_tokens] = p.site;
        run("dropout", vectors_of(p.x.rows, p.x.columns),
            {in_fours(p.x), in_fours(p.y, p.x.columns), random.key, places},
            {p.x.rows, p.x.columns, random.label, random.label >> 32, threshold, scale});
    }

    void operator()(const RopeTable& p) {
        const Index pairs = p.table.columns / 2;
        std::vector<std::uint32_t> turns;
        for (const double frequency : std::span(p.frequencies, pairs)) {
            const double fraction = std::fmod(frequency / (2 * std::numbers::pi), 1);
            const auto fixed = static_cast<std::uint64_t>(std::ldexp(fraction, 64));
            turns.insert(turns.end(), {Word(fixed).bits, Word(fixed >> 32U).bits});
        }
        run("rope_table", threads_for(p.table.rows * pairs), {p.positions, table(turns), p.table.values},
            {p.table.rows, pairs, p.magnitude});
    }

    void operator()(const Rope& p) {
        const Index pairs = p.x.columns / 2;
        run("rope", vectors_of(p.x.rows, pairs, 2), all_in_fours({p.x.values, p.y, p.table}, pairs),
            {p.x.rows, pairs, p.heads, p.inverse ? -1.0 : 1.0});
    }

    // Rows

    void operator()(const SumRows& p) {
        run("sum_rows", vectors_of(p.sums.rows, p.x.columns, ceil_div(p.x.rows, p.sums.rows)),
            {in_fours(p.x), in_fours(p.sums)}, {p.x.rows, p.x.columns, p.x.stride, p.sums.rows, p.sums.stride});
    }

    void operator()(const Norm& p) { norm("norm", p, 4, {p.x.values, p.weight, p.residual, p.y, p.bias}); }

    void operator()(const NormBackward& p) {
        norm("norm_backward", p, NormBackward::rows_per_part,
             {p.x.values, p.weight, p.residual, p.dx, p.dy, p.weight_sums, p.bias_sums});
    }

    void operator()(const Scatter& p) {
        sort(p.ids, p.dy.rows, p.order);
        run("scatter", vectors_of(p.dy.rows, p.dy.columns, 2),
            {in_fours(p.dy), in_fours(p.table, p.dy.columns), p.ids, p.order}, {p.dy.rows, p.dy.columns, p.padding_id});
    }

    void operator()(const CrossEntropy& p) {
        const auto& [taught, softcap, temperature, label_weight] = p.teacher;
        run("cross_entropy", {p.logits.rows, 2 * element_work * static_cast<double>(p.logits.columns)},
            {in_fours(p.logits), in_fours(p.d_logits), in_fours(taught), p.targets, p.losses, p.weight},
            {p.logits.columns, p.logits.stride, p.d_logits.stride, p.weighs_rows, taught.columns, taught.stride,
             p.softcap, softcap, temperature, label_weight});
    }

    void operator()(const Total& p) { total(p.terms, p.count, p.total); }

    // Products

    void operator()(const Gemm& p) {
        const ProductForm form = machine_->form_of(p);
        if (form.parts == 1) {
            multiply(p, form, p.batches);
            return;
        }
        const Matrix sums{{p.workspace}, p.a.rows(), p.b.columns(), p.b.columns()};
        Gemm each = p;
        each.epilogue = {sums};
        each.a.batch_stride = each.b.batch_stride = 0; // The parts take the place of batches.
        each.result_batch_stride = sums.rows * sums.columns;
        multiply(each, form, form.parts);
        pointwise(sums, p.epilogue, form.parts);
    }

    void operator()(const AttentionForward& p) {
        const Attention& a = p.heads;
        attend("attention", a, a.heads, {in_fours(p.out, a.head_dim), p.log_sum_exp});
    }

    void operator()(const AttentionBackward& p) {
        const Attention& a = p.heads;
        const auto wide = [&](const Address& tensor) { return in_fours(tensor, a.head_dim); };
        const Index rows = Index{a.batch} * a.tokens * a.heads;
        run("attention_expected", threads_for(rows, a.head_dim), {wide(p.out), wide(p.d_out), p.queries},
            {rows, a.tokens, a.heads, a.head_dim}, {a.rounding});
        for (const bool owns_keys : {false, true}) {
            attend("attention_backward", a, owns_keys ? a.kv_heads : a.heads,
                   {{}, p.log_sum_exp, wide(p.d_out), p.queries, wide(p.dq), wide(p.dk), wide(p.dv)}, owns_keys)
                .overlaps = owns_keys;
        }
    }

    // The KV cache

    void operator()(const CacheWrite& p) {
        const Matrix& x = p.x.fresh;
        run("cache_write", vectors_of(x.rows, x.columns),
            {in_fours(x), in_fours(p.x.cache, x.columns), p.chunk.slots, p.chunk.positions},
            {p.chunk.tokens, p.chunk.kv_heads, p.chunk.capacity, x.columns});
    }

    void operator()(const CachedAttention& p) {
        const Index width = p.q.columns;
        std::vector tensors =
            all_in_fours({p.q.values, p.k.fresh.values, p.k.cache, p.v.fresh.values, p.v.cache, p.out}, width);
        tensors.insert(tensors.end(), {p.chunk.slots, p.chunk.positions});
        const Index keys = std::min(p.window, p.chunk.capacity + p.chunk.tokens);
        run("cached_attention", {p.q.rows * ceil_div(width, 512), element_work * static_cast<double>(keys * width)},
            tensors, {p.heads, p.chunk.kv_heads, p.chunk.capacity, width, keys, p.scale, p.softcap}, {p.rounding});
    }

    // Recurrences

    void operator()(const CausalConvolution& p) {
        const kernels::Records& r = p.records;
        run("causal_convolution", threads_for(p.x.rows * p.x.columns, p.taps),
            {r.positions, r.slots, p.x.values, p.weight, p.cache, p.y},
            {r.tokens, r.row_tokens, p.x.columns, p.taps, p.reversed});
    }

    void operator()(const CausalConvolutionBackward& p) {
        const kernels::Records& r = p.records;
        run("causal_convolution_backward", threads_for(p.x.columns * p.taps, p.x.rows),
            {r.positions, r.slots, p.x.values, p.dy, p.d_weight}, {r.tokens, r.row_tokens, p.x.columns, p.taps});
    }

    /// The backward pass first finds the states at the chunks' borders, and then those within each chunk.
    void operator()(const DeltaRule& p) {
        const auto& t = p.tensors;
        const Index states = p.size.heads * p.size.state();
        const Index chunks = ceil_div(p.records.tokens, kernels::DeltaSize::chunk);
        const Grid columns = threads_for(p.size.heads * p.size.values, kernels::DeltaSize::chunk * p.size.keys);
        if (p.borders == nullptr) {
            for (Index chunk = 0; chunk < chunks; ++chunk) {
                recur("delta_rule", p, columns, chunk, 0, {p.scratch, p.scratch, t.out, t.states});
            }
            return;
        }
        const auto border = [&](Index chunk) { return p.borders + chunk * states; };
        for (Index chunk = 0; chunk + 1 < chunks; ++chunk) {
            recur("delta_rule", p, columns, chunk, 0, {border(chunk), border(chunk + 1)});
        }
        const Grid heads{p.size.heads,
                         2 * element_work * static_cast<double>(kernels::DeltaSize::chunk * p.size.state())};
        for (Index chunk = chunks - 1; chunk >= 0; --chunk) {
            recur("delta_rule", p, columns, chunk, states, {border(chunk), p.scratch + states});
            recur(
                "delta_rule_backward", p, heads, chunk, states,
                {border(chunk), p.scratch + states, t.d_out, p.scratch, t.dq, t.dk, t.dv, t.d_log_decay, t.d_strength});
        }
    }

    // Experts

    void operator()(const Route& p) {
        const auto& [experts, slots, by_sigmoid, normalizes, epsilon, scale] = p.router;
        run("route", threads_for(p.logits.rows, experts * slots),
            {p.logits.values, p.other.values, p.ids, p.weights, p.scores, p.chosen, p.d_weights, p.d_logits},
            {p.logits.rows, experts, slots, p.other.rows > 1 ? experts : 0, by_sigmoid, normalizes, epsilon, scale});
    }

    void operator()(const SortSlots& p) { sort(p.ids, p.tokens * p.slots, p.order, p.starts, p.experts + 1); }

    void operator()(const GroupedGemm& p) {
        const Index slots = p.sorted.tokens * p.sorted.slots;
        const Tile tile = machine_->tile_for(ceil_div(slots, p.sorted.experts), p.y.columns);
        const Index down = slots / tile.rows + std::min(p.sorted.experts, slots);
        run("grouped_gemm", tiles_of(down * ceil_div(p.y.columns, tile.columns), tile, p.x.columns),
            {in_fours(p.x), in_fours(p.weights), in_fours(p.y), p.sorted.order, p.sorted.starts},
            {p.sorted.experts, p.x.columns, p.y.columns, p.y.stride, slots / p.x.rows, p.reversed},
            {0, p.rounding, tile.rows, tile.columns, tile.depth, tile.each()});
    }

    void operator()(const GroupedOuter& p) {
        const Index slots = p.sorted.tokens * p.sorted.slots;
        const Tile tile = machine_->tile_for(p.dy.columns, p.x.columns);
        const Index tiles = p.sorted.experts * tile.count_in(p.dy.columns, p.x.columns);
        run("grouped_outer", tiles_of(tiles, tile, ceil_div(slots, p.sorted.experts)),
            {in_fours(p.dy), in_fours(p.x), in_fours(p.d_weights, p.x.columns), p.sorted.order, p.sorted.starts},
            {p.dy.columns, p.x.columns, slots / p.dy.rows, slots / p.x.rows},
            {0, p.rounding, tile.rows, tile.columns, tile.depth, tile.each()});
    }

    // 2:4 sparsity

    void operator()(const SparsePack& p) {
        const Matrix& w = p.weight;
        run("sparse_pack", threads_for(w.rows * ceil_div(w.columns, kernels::sparse_word_columns), 32),
            {in_fours(w), p.values, p.metadata}, {w.rows, w.columns, w.stride});
    }

    void operator()(const SparseUnpack& p) {
        const Matrix& w = p.weight;
        run("sparse_mask", threads_for(w.rows * w.columns), {{}, p.values, w.values, p.metadata},
            {w.rows, w.columns, w.stride, false});
    }

    void operator()(const SparseMask& p) {
        run("sparse_mask", threads_for(p.x.rows * p.x.columns), {p.x.values, {}, p.y, p.metadata},
            {p.x.rows, p.x.columns, p.x.columns, p.transposed});
    }

    void operator()(const SparseGemm& /*p*/) { internal_fault("Vulkan has no sparse tensor cores"); }

    // The optimizer's phase. Each tensor has a dispatch in its own formats, and no barrier parts them.

    void operator()(const ManyTensors<SumSquares>& many) {
        const auto parts_of = [](const SumSquares& p) { return ceil_div(p.count, SumSquares::block_elements); };
        side_by_side(many, [&](const SumSquares& p) {
            run("total", {parts_of(p), SumSquares::block_elements * element_work},
                {in_fours(p.x, p.count), p.parts, p.loss_scale}, {p.count, SumSquares::block_elements}, {true});
        });
        side_by_side(many, [&](const SumSquares& p) { total(p.parts, parts_of(p), p.sum); });
    }

    void operator()(const ManyTensors<AdamW>& many) {
        side_by_side(many, [&](const AdamW& p) {
            update(p, p.step,
                   {0, false, p.log_beta1, p.log_beta2, p.one_minus_beta1, p.one_minus_beta2, p.beta2, p.epsilon});
        });
    }

    void operator()(const ManyTensors<Sgd>& many) {
        side_by_side(many, [&](const Sgd& p) { update(p, nullptr, {p.momentum, p.nesterov}); });
    }

    void operator()(const ClipFactor& p) {
        run("clip_factor", threads_for(1), {table(p.sums, p.count, 1), p.norm, p.factor}, {p.count, p.max_norm});
    }

    void operator()(const Guard& p) {
        run("guard", one_thread,
            {p.clip_factor, p.loss, p.loss_limit, p.norm, p.norm_limit, p.scale, p.gradient_scale});
    }

    void operator()(const UpdateScale& p) {
        run("update_scale", one_thread, {p.scale, p.finite_steps, p.norm, p.next_scale, p.next_finite_steps},
            {p.growth, p.backoff, p.floor, p.ceiling, p.interval});
    }

    // Einsums and formulas

    void operator()(const Einsum& p) {
        const kernels::Terms& all = p.terms;
        const Index terms = std::ranges::max(std::span(all.ranges, all.range_count), {}, &kernels::TermRange::end).end;
        const Index lanes = p.shares_sums ? 128 : 1;
        const Index turns =
            all.sums * all.run.extent * ceil_div(terms, all.range_count) * (all.lane.out == 0 ? all.lane.extent : 1);
        run("einsum", threads_for(p.elements * lanes, ceil_div(turns, lanes)),
            {p.a, p.b, p.own, p.dividend, p.out, table(all.kept, all.kept_count), table(all.summed, all.summed_count),
             table(all.ranges, all.range_count), table(all.terms, terms)},
            {all.lane.extent, all.lane.a, all.lane.b, all.lane.out, all.run.extent, all.run.a, all.run.b, all.run.out,
             p.elements, all.kept_count, all.summed_count, all.sums, all.range_count, p.scale},
            {p.combine, lanes});
    }

    void operator()(const Map& p) {
        std::vector<Operand> tensors{p.out, {}, {}};
        std::vector<std::uint32_t> program;
        std::vector<kernels::Loop> loops;
        std::uint32_t integer_inputs = 0;
        for (const kernels::Instruction& step : std::span(p.program, p.length)) {
            std::array<Word, 4> words{Word(step.code).bits | Word(step.activation).bits << 8U, step.a, step.b, step.c};
            if (step.code == kernels::Code::Constant) {
                words[1] = step.constant;
            } else if (step.code == kernels::Code::Input) {
                const MapInput& input = p.inputs[step.a];
                const std::size_t number = tensors.size() - 3;
                words = {step.code, number, loops.size(), input.loop_count};
                tensors.emplace_back(input.values);
                loops.insert(loops.end(), input.loops, input.loops + input.loop_count);
                integer_inputs |= Word(input.is_integer).bits << number;
            }
            std::ranges::transform(words, std::back_inserter(program), &Word::bits);
        }
        tensors[1] = table(program);
        tensors[2] = table(loops.data(), std::ssize(loops));
        run("map", threads_for(p.elements, p.length), tensors, {p.elements, p.length, integer_inputs},
            {round_up(p.length, 16)});
    }

    // What exists to be timed

    void operator()(const ResidentSweep& p) {
        const kernels::Sweep& s = p.arrays;
        Grid grid = vectors_of(1, s.count);
        grid.groups *= s.passes;
        run("sweep", grid, all_in_fours({Operand(s.a).address, Operand(s.b).address, Operand(s.c).address}, s.count),
            {s.count, s.scales ? s.factor : 1});
    }

    void operator()(const MultiplyAdd& p) {
        constexpr Index most_passes = 4096;
        for (Index done = 0; done < p.passes; done += most_passes) {
            const Index passes = std::min(most_passes, p.passes - done);
            const Index groups = p.threads() / 128;
            run("multiply_add",
                {groups, static_cast<double>(passes * p.flops_in_a_pass()) / static_cast<double>(groups)}, {p.totals},
                {passes, p.one, done > 0});
        }
    }

    void operator()(const Idle& /*p*/) { run("gate", one_thread, {}, {0}); }

private:
    static Matrix row(const Address& values, Index count) { return {values, 1, count, count}; }

    /// Those of epilogue.glsl, and then two more.
    static std::vector<Operand> after(const Epilogue& e, Index batch_stride, const Operand& a, const Operand& b) {
        const auto each = [&](const Address& tensor) {
            return in_fours(tensor, e.result.columns, e.result.stride, batch_stride);
        };
        return {each(e.result.values), each(e.bias), each(e.addend), each(e.preactivation), each(e.activated), a, b};
    }

    void copy(const Matrix& from, const Matrix& to, const std::int32_t* ids, bool transposes = false) {
        run("copy", vectors_of(to.rows, to.columns), {in_fours(from), in_fours(to), ids},
            {to.rows, to.columns, to.stride, from.rows, from.columns, from.stride}, {transposes});
    }

    void pointwise(const Matrix& x, const Epilogue& e, Index parts = 1, float factor = 1, const float* scalar = nullptr,
                   float cap = 0) {
        run("pointwise", vectors_of(x.rows, x.columns, parts), after(e, 0, in_fours(x), scalar),
            {x.rows, x.columns, e.result.stride, e.beta, x.stride, parts, factor, cap}, {e.activation});
    }

    template <class Pass>
    void norm(std::string_view shader, const Pass& p, Index rows_per_group, std::initializer_list<Address> tensors) {
        run(shader,
            {ceil_div(p.x.rows, rows_per_group), element_work * static_cast<double>(rows_per_group * p.x.columns)},
            all_in_fours(tensors, p.x.columns), {p.x.rows, p.x.columns, p.epsilon, p.offset},
            {128 / rows_per_group, p.centered});
    }

    void sort(const std::int32_t* ids, Index count, std::int32_t* order, std::int32_t* starts = nullptr,
              Index start_count = 0) {
        run("sort", threads_for(count + start_count, ceil_div(count, 32)), {ids, order, starts}, {count, start_count});
    }

    void total(const void* terms, Index count, float* sum) {
        run("total", threads_for(1, ceil_div(count, 128)), {terms, sum}, {count, count}, {false});
    }

    void multiply(const Gemm& p, const ProductForm& form, Index batches) {
        const Tile& tile = form.tile;
        const Matrix& result = p.epilogue.result;
        Grid grid = tiles_of(batches * tile.count_in(result.rows, result.columns), tile, form.part_depth);
        Words constants{p.epilogue.activation, p.rounding,    tile.rows, tile.columns, tile.depth,
                        tile.each(),           p.accumulation};
        std::string_view shader = "gemm";
        if (form.shader == ProductForm::Shader::Matvec) {
            shader = "matvec";
            grid = {grid.groups, grid.work * element_work / 8};
        } else if (form.shader == ProductForm::Shader::Cooperative) {
            shader = "gemm_cooperative";
            grid.threads = 4 * Index{shape_.subgroup_size};
            constants.insert(constants.end(), {shape_.m, shape_.n, shape_.k});
        }
        const auto operand = [](const Gemm::Operand& x) {
            return in_fours(x.stored.values, x.stored.columns, x.stored.stride, x.batch_stride);
        };
        run(shader, grid, after(p.epilogue, p.result_batch_stride, operand(p.a), operand(p.b)),
            {result.rows, result.columns, result.stride, p.epilogue.beta, p.a.columns(), form.part_depth,
             p.a.stored.stride, p.b.stored.stride, p.a.batch_stride, p.b.batch_stride, p.result_batch_stride, p.alpha,
             p.a.transposed, p.b.transposed},
            constants);
    }

    /// A group for each strip of each of `heads` heads. Two slices of results are what a thread has registers for.
    Dispatch& attend(std::string_view shader, const Attention& a, Index heads, const std::vector<Operand>& others,
                     bool owns_keys = false) {
        const Tile tile = machine_->attention_tile();
        const Index slices = a.head_dim > tile.columns ? 2 : 1;
        const DropoutSite& d = a.dropout;
        std::vector tensors = all_in_fours({a.q, a.k, a.v}, a.head_dim);
        tensors.insert(tensors.end(), {a.positions, d.random.key, d.places});
        tensors.insert(tensors.end(), others.begin(), others.end());
        const Index window = std::min(a.window, a.tokens);
        const Grid grid{a.batch * heads * ceil_div(a.tokens, tile.rows) * ceil_div(a.head_dim, slices * tile.columns),
                        8 * static_cast<double>(ceil_div(a.heads, heads) * tile.rows * window * a.head_dim),
                        tile.rows * tile.columns / 16};
        return run(shader, grid, tensors,
                   {a.tokens, a.heads, a.kv_heads, a.head_dim, a.parts, window, a.scale, a.softcap, d.random.label,
                    d.random.label >> 32, d.threshold, d.row_tokens, d.scale},
                   {0, a.rounding, tile.rows, tile.columns, tile.depth, slices, owns_keys});
    }

    void recur(std::string_view shader, const DeltaRule& p, const Grid& grid, Index chunk, Index trail_stride,
               const std::vector<Operand>& others) {
        const auto& t = p.tensors;
        const kernels::Records& r = p.records;
        std::vector<Operand> tensors{r.positions, r.slots, t.q, t.k, t.v, t.log_decay, t.strength};
        tensors.insert(tensors.end(), others.begin(), others.end());
        const Index first = chunk * kernels::DeltaSize::chunk;
        run(shader, grid, tensors,
            {r.tokens, r.row_tokens, p.size.heads, p.size.keys, p.size.values, first,
             std::min(first + kernels::DeltaSize::chunk, r.tokens), trail_stride},
            {p.size.values});
    }

    void update(const WeightUpdate& p, const std::int32_t* step, const Words& rule) {
        std::vector tensors =
            all_in_fours({p.gradient, p.weight.now, p.weight.next, p.moments[0].now, p.moments[0].next,
                          p.moments[1].now, p.moments[1].next, p.low_precision_copy},
                         p.count);
        tensors.insert(tensors.end(), {p.gradient_scale, p.learning_rate, p.dither.key, step});
        Words arguments{p.count, p.dither.label, p.dither.label >> 32, p.weight_decay};
        arguments.insert(arguments.end(), rule.begin(), rule.end());
        run("update", vectors_of(1, p.count, 3), tensors, arguments);
    }

    template <class Entry, class Add>
    void side_by_side(const ManyTensors<Entry>& many, const Add& add) {
        for (Index i = 0; i < many.count; ++i) {
            add(many.entries[i]);
            dispatches.back().overlaps = i > 0;
        }
    }

    const Machine* machine_;
    CooperativeShape shape_;
};

} // namespace

std::vector<Dispatch> dispatches_of(const gpu::Launch& launch, const Machine& machine, const CooperativeShape& shape,
                                    const TableStore& store) {
    Translator translator(machine, shape, store);
    std::visit(translator, launch);
    return std::move(translator.dispatches);
}

} // namespace vernier::vulkan
