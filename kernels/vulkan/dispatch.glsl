// What every shader starts with. It names its tensors by their places in the dispatch, declares its other arguments as
// push constants, and defines run(). engine/backends/vulkan/dispatch.h is the host's side of this.
//
// No shader here uses a subgroup operation, 64-bit or 16-bit arithmetic, or an atomic on floats, and none needs more
// than the 128 threads and 16 KiB of shared memory that every device has. Only gemm_cooperative.comp asks for more.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_spirv_intrinsics : require

// SignedZeroInfNanPreserve. Without it a compiler may take every float to be finite, and no overflow would be found.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);

layout(local_size_x_id = 0) in;
#define THREADS gl_WorkGroupSize.x

// A byte for each tensor. Being constants, they leave a pipeline with the code of its own formats alone.
layout(constant_id = 1) const uint KINDS_0 = 0;
layout(constant_id = 2) const uint KINDS_1 = 0;
layout(constant_id = 3) const uint KINDS_2 = 0;
layout(constant_id = 4) const uint KINDS_3 = 0;
layout(constant_id = 5) const bool IS_SOFTWARE = false;

layout(buffer_reference, buffer_reference_align = 4) buffer Words {
    uint at[];
};

/// As references and not as numbers, since an older SPIRV-Cross cannot follow an atomic through a cast.
struct Place {
    Words data, scale, tally;
};

layout(std140, binding = 0) uniform Dispatch {
    uint first_group; // A long dispatch is cut into several.
    uint two;
    Words fault;
    Place places[16];
} dispatch;

#define Tensor uint
#define ARGUMENTS layout(push_constant) uniform Arguments

/// It never exists.
const Tensor Nothing = 16;

uint kind_of(Tensor t) {
    const uint four = mix(mix(KINDS_0, KINDS_1, t >= 4), mix(KINDS_2, KINDS_3, t >= 12), t >= 8);
    return mix(four >> (t % 4 * 8), 0u, t == Nothing);
}

uint format_of(Tensor t) {
    return kind_of(t) & 15u;
}

bool exists(Tensor t) {
    return (kind_of(t) & 16u) != 0;
}

bool has_tally(Tensor t) {
    return (kind_of(t) & 32u) != 0;
}

/// Whether every four elements that the shader takes together are whole and aligned, and of 16 bits or more.
bool has_vectors(Tensor t) {
    return (kind_of(t) & 64u) != 0;
}

uint thread() {
    return gl_LocalInvocationID.x;
}

uint group() {
    return dispatch.first_group + gl_WorkGroupID.x;
}

uint grid_thread() {
    return group() * THREADS + thread();
}

uint ceil_div(uint n, uint d) {
    return (n + d - 1) / d;
}

/// The row and the column of a thread that has four elements of a matrix.
uvec2 place_of_vector(uint columns) {
    const uint per_row = ceil_div(columns, 4);
    return uvec2(grid_thread() / per_row, grid_thread() % per_row * 4);
}

/// The bound of a loop that a GPU should unroll. A software renderer would take seconds to compile the result.
uint unrolled(uint count) {
    return IS_SOFTWARE ? count * dispatch.two / 2 : count;
}

void run();

/// Mesa's software renderer ends every loop at once when a thread has looped 65,535 times in all, and says nothing.
void main() {
    run();
    if (IS_SOFTWARE) {
        uint product = 1;
        [[dont_unroll]] for (uint i = 0; i < dispatch.two; ++i) {
            product *= 3;
        }
        if (product != 9) {
            dispatch.fault.at[0] = 1;
        }
    }
}
