// The tables of kernels/common/loops.h, in words.

struct Loop {
    uint extent, a, b, result;
};

/// Where the `turn`th point of some loops lies in the two operands and the output. The last loop is the fastest.
uvec3 offsets_at(Tensor loops, uint first, uint count, uint turn) {
    uvec3 at = uvec3(0);
    for (uint i = first + count; i-- > first;) {
        const uvec4 loop = FourWords(address_of(loops)).at[i];
        at += turn % loop.x * loop.yzw;
        turn /= loop.x;
    }
    return at;
}
