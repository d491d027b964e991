// A product of any formats and any layout, for when cuBLASLt offers no algorithm. It uses no tensor cores.

#include "kernels/cuda/epilogue.h"

namespace vernier::kernels::cuda {
namespace {

constexpr int edge = 64;  ///< A block computes a square of the result.
constexpr int depth = 32; ///< Of the operands' tiles.
constexpr int tile_stride = edge + 4;
constexpr int tile_floats = depth * tile_stride;
constexpr int rows_per_thread = edge * edge / per_vector / block_threads;
static_assert(edge * depth == block_threads * per_vector, "each thread fetches one vector of a tile");

/// Fills tile[k][i] from an operand whose summed axis is its columns if `along_k`, and else its rows.
__device__ void fetch(float* tile, const Matrix& stored, bool along_k, Index first_i, Index first_k) {
    const int per_row = (along_k ? depth : edge) / per_vector;
    const int row = thread() / per_row;
    const int column = thread() % per_row * per_vector;
    const Vector v = load_padded(stored, row + (along_k ? first_i : first_k), column + (along_k ? first_k : first_i));
    unrolled<per_vector>(
        [&](int i) { tile[along_k ? (column + i) * tile_stride + row : row * tile_stride + column + i] = v[i]; });
}

__device__ Matrix matrix_of(const Gemm::Operand& operand, Index batch) {
    Matrix matrix = operand.stored;
    matrix.values = matrix.values + batch * operand.batch_stride;
    return matrix;
}

__global__ void __launch_bounds__(block_threads) gemm(Gemm p) {
    float* a = shared_memory<float>();
    float* b = &a[tile_floats];
    const Index tiles_across = ceil_div(p.b.columns(), edge);
    const Index tiles = tiles_across * ceil_div(p.a.rows(), edge);
    const Index batch = block() / tiles;
    const Index top = block() % tiles / tiles_across * edge;
    const Index left = block() % tiles_across * edge;
    const int row = thread() / (edge / per_vector) * rows_per_thread;
    const int column = thread() % (edge / per_vector) * per_vector;
    const bool has_results = top + row < p.a.rows() && left + column < p.b.columns();

    Vector sums[rows_per_thread] = {};
    for (Index first = 0; first < p.a.columns(); first += depth) {
        fetch(a, matrix_of(p.a, batch), !p.a.transposed, top, first);
        fetch(b, matrix_of(p.b, batch), p.b.transposed, left, first);
        __syncthreads();
        for (int k = 0; has_results && k < depth; ++k) {
            const Vector across = load({reinterpret_cast<std::byte*>(&b[k * tile_stride + column])}, per_vector);
            const Format format = (k + 1) % accumulation_run == 0 ? p.accumulation : Format::F32;
            unrolled<rows_per_thread>([&](int r) {
                const float down = a[k * tile_stride + row + r];
                sums[r] = vector_of([&](int i) { return rounded(format, sums[r][i] + down * across[i]); });
            });
        }
        __syncthreads();
    }

    Epilogue epilogue = p.epilogue;
    epilogue.result.values = epilogue.result.values + batch * p.result_batch_stride;
    epilogue.addend = epilogue.addend + batch * p.result_batch_stride;
    unrolled<rows_per_thread>([&](int r) {
        if (has_results && top + row + r < p.a.rows()) {
            finish(epilogue, top + row + r, left + column, vector_of([&](int i) { return p.alpha * sums[r][i]; }));
        }
    });
}

} // namespace

template <>
void enqueue(const Gemm& arguments, cudaStream_t stream) {
    const Index tiles = ceil_div(arguments.a.rows(), edge) * ceil_div(arguments.b.columns(), edge);
    launch(gemm, {arguments.batches * tiles, block_threads, sizeof(float) * 2 * tile_floats}, stream, arguments);
}

} // namespace vernier::kernels::cuda
