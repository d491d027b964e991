// As kernels::Records. Its tensors come first in a dispatch.

const Tensor Positions = 0, Slots = 1;

struct Records {
    uint tokens, row_tokens;
};

/// Its sequence in the cache, or -1.
int slot_of(uint token) {
    return exists(Slots) ? load_int(Slots, token) : -1;
}

/// Whether the batch has the token of the same record that lies so far back.
bool reaches(Records r, uint token, uint back) {
    return token < r.tokens && back <= load_word(Positions, token) && back <= token % r.row_tokens &&
           slot_of(token - back) == slot_of(token);
}
