// The arguments of a kernels::gpu::Gemm, and a group's share of it. A sum that is cut into parts leaves each part's
// result as another batch.

const Tensor A = 5, B = 6;

ARGUMENTS {
    Epilogue epilogue;
    uint depth, part_depth, a_stride, b_stride, a_batch_stride, b_batch_stride, result_batch_stride;
    float alpha;
    bool a_transposed, b_transposed;
} p;

struct Share {
    uint batch, top, leftmost, first_step, end_step;
};

Share share() {
    const uint across = ceil_div(p.epilogue.columns, COLUMNS);
    const uint down = ceil_div(p.epilogue.rows, ROWS);
    const uint batch = group() / across / down;
    const uint first_step = p.part_depth < p.depth ? batch * p.part_depth : 0;
    // Down first: neighbouring groups then share their part of the weight, which is the larger operand.
    return Share(batch, group() % down * ROWS, group() / down % across * COLUMNS, first_step,
                 min(first_step + p.part_depth, p.depth));
}

View view_of_a() {
    const uvec2 size = p.a_transposed ? uvec2(p.depth, p.epilogue.rows) : uvec2(p.epilogue.rows, p.depth);
    return view(A, share().batch * p.a_batch_stride, size.x, size.y, p.a_stride, !p.a_transposed);
}

View view_of_b() {
    const uvec2 size = p.b_transposed ? uvec2(p.epilogue.columns, p.depth) : uvec2(p.depth, p.epilogue.columns);
    return view(B, share().batch * p.b_batch_stride, size.x, size.y, p.b_stride, p.b_transposed);
}

void emit(uint row, uint column, vec4 sums) {
    const Share s = share();
    finish(p.epilogue, s.batch * p.result_batch_stride, s.top + row, s.leftmost + column, p.alpha * sums);
}
