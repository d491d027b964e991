// Combining the values of neighbouring threads. It goes through shared memory in a fixed order, so the result is the
// same for any size of subgroup. All of a group's threads must call these together.

const uint Sum = 0, Max = 1;

shared float of_threads[THREADS];

/// Max keeps a NaN.
float combined(uint how, float total, float x) {
    return how == Sum ? total + x : (x > total || is_nan(x) ? x : total);
}

/// Gives each run of `lanes` threads the result of its own.
float across_lanes(uint how, float value, uint lanes) {
    of_threads[thread()] = value;
    barrier();
    const uint first = thread() / lanes * lanes;
    float total = of_threads[first];
    [[dont_unroll]] for (uint i = 1; i < lanes; ++i) {
        total = combined(how, total, of_threads[first + i]);
    }
    barrier();
    return total;
}

float across_group(uint how, float value) {
    return across_lanes(how, value, THREADS);
}
