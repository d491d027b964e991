// What the shaders of flash attention share. A group owns ROWS tokens of one head, and streams the tokens that they
// meet past them, COLUMNS at a time. Scores exist only in registers, a square of 4 x 4 for each thread. A group gives
// SLICES x COLUMNS of the results' columns, so a wider head has several groups, which each work out the scores.

#include "math.glsl"
#include "random.glsl"
#include "reduce.glsl"
#include "tiles.glsl"

const Tensor Q = 0, K = 1, V = 2, Positions = 3, Key = 4, Places = 5, Out = 6, LogSumExp = 7;
layout(constant_id = 11) const uint SLICES = 1;

ARGUMENTS {
    uint tokens, heads, kv_heads, head_dim, parts, window;
    float scale, softcap;
    uint label_low, label_high, threshold, row_tokens;
    float dropout_scale;
} p;

struct Share {
    uint sequence, head, first, first_column;
};

/// Under a causal mask, late queries and early keys have the most work, so their groups start first.
Share share_of(uint heads, bool late_first) {
    const uint widths = ceil_div(p.head_dim, SLICES * COLUMNS);
    const uint strips = ceil_div(p.tokens, ROWS);
    const uint strip = group() / widths % strips;
    const uint head = group() / widths / strips;
    return Share(head / heads, head % heads, (late_first ? strips - 1 - strip : strip) * ROWS,
                 group() % widths * SLICES * COLUMNS);
}

/// The first row and the first column of this thread's square.
uvec2 corner() {
    return 4 * uvec2(thread() / (COLUMNS / 4), thread() % (COLUMNS / 4));
}

/// One head of a [batch, tokens, heads, head_dim] tensor.
View head_of(Tensor t, uint sequence, uint head, uint heads) {
    return view(t, (sequence * p.tokens * heads + head) * p.head_dim, p.tokens, p.head_dim, heads * p.head_dim, true);
}

/// Where a query is among the log-sum-exps.
uint row_of(uint sequence, uint head, uint query) {
    return (sequence * p.heads + head) * p.tokens + query;
}

/// A query past the end counts as the last.
uint first_key_seen(uint sequence, uint query) {
    const uint token = min(query, p.tokens - 1);
    const uint in_record = exists(Positions) ? load_word(Positions, sequence * p.tokens + token) : token;
    return token - min(min(in_record, p.window - 1), token);
}

/// By any of a share's queries.
uint first_key_of(Share s) {
    return uint(-across_group(Max, -float(first_key_seen(s.sequence, s.first + thread() % ROWS))));
}

/// Four keys from this one on.
bvec4 sees(uint sequence, uint query, uint key) {
    const uint first = first_key_seen(sequence, query);
    return lessThanEqual(key + uvec4(0, 1, 2, 3) - first, uvec4(query - first));
}

/// The mask's columns are counted as the keys lie, and random_words() adds a column to the key's low word. So that word
/// takes the distance from where they would lie in a padded batch.
vec4 dropout_of(uint sequence, uint head, uint query, uint key) {
    if (!exists(Key)) {
        return vec4(1);
    }
    uint row = row_of(sequence, head, query);
    uint column = query;
    if (exists(Places)) {
        const uint place = load_word(Places, sequence * p.tokens + min(query, p.tokens - 1));
        column = place % p.row_tokens;
        row = (place - column) * p.heads + head * p.row_tokens + column;
    }
    const uvec2 of_row = child_key(key_of(Key, p.label_low, p.label_high), uvec2(row, 0));
    return dropout_factors(of_row, key + column - query, p.threshold, p.dropout_scale);
}

/// The product is rounded by itself: a fused multiply-add would later subtract the peak, which is rounded, from a score
/// that is not, and among huge scores that difference alone can overflow the exponential.
ValueAndSlope scores_of(vec4 products) {
    precise vec4 scaled = products * p.scale;
    return soft_capped(scaled, p.softcap);
}

mat4 plus_tiles(mat4 sums) {
    barrier();
    for (uint step = 0; step < unrolled(DEPTH); ++step) {
        sums += outerProduct(right[(step * COLUMNS + corner().y) / 4], left[(step * ROWS + corner().x) / 4]);
    }
    barrier();
    return sums;
}

/// This thread's square of the owned tokens times the streamed ones.
mat4 products(View owned, uint first_owned, View streamed, uint first_streamed) {
    mat4 sums = mat4(0);
    for (uint first = 0; first < p.head_dim; first += DEPTH) {
        fetch(true, owned, first_owned, first);
        fetch(false, streamed, first_streamed, first);
        sums = plus_tiles(sums);
    }
    return sums;
}

/// Adds the squares of weights times the streamed tokens. They take turns to be the left tile.
mat4 plus_weighted(mat4 sums, mat4 weights, View streamed, uint first_streamed, uint first_column) {
    streamed.sums_columns = false;
    [[dont_unroll]] for (uint first = 0; first < COLUMNS; first += DEPTH) {
        if (corner().y - first < DEPTH) {
            put_square(true, corner().y - first, corner().x / 4, transpose(weights));
        }
        fetch(false, streamed, first_column, first_streamed + first);
        sums = plus_tiles(sums);
    }
    return sums;
}

void store_square(View head, Share s, uint slice, mat4 square) {
    const uvec2 at = corner() + uvec2(s.first, s.first_column + slice * COLUMNS);
    [[dont_unroll]] for (uint i = 0; i < 4 && at.x + i < p.tokens && at.y < p.head_dim; ++i) {
        store4(head.tensor, head.start + (at.x + i) * head.stride + at.y, p.head_dim - at.y, square[i]);
    }
}
