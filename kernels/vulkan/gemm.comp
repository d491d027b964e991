#version 460

#define WEIGHTS 6 // B

#include "tensors.glsl"

#include "epilogue.glsl"
#include "product.glsl"

#include "gemm.glsl"

void run() {
    const Share s = share();
    multiply(view_of_a(), s.top, view_of_b(), s.leftmost, s.first_step, s.end_step);
}
