#include "engine/tools/generation/generator.h"

#include <utility>

namespace vernier {

Generator::Generator(Executable& prefill, Executable& decode, Index context)
    : prefill_(prefill), decode_(decode), context_(context) {
    ensure(decode_.room() == 1, "a decode step takes one token");
    ensure(have_same_cache(prefill.plan(), decode.plan()), "plans that share memory lay out the same cache");
}

std::span<const float> Generator::start(std::span<const TokenId> prompt, Monitor& monitor) {
    const Index total = std::ssize(prompt);
    const Index chunk = prefill_.room();
    ensure(total > 0 && total <= context_, "a prompt fits the plan");
    const Stopwatch stopwatch;
    Progress progress{"read the prompt", Progress::Unit::Rows, 0, ceil_div(total, chunk)};
    // The short chunk goes first, so that the prompt's last token is a chunk's last.
    length_ = 0;
    for (Index count = (total - 1) % chunk + 1; length_ < total; length_ += std::exchange(count, chunk)) {
        monitor.throw_if_stopped();
        prefill_.add(0, length_, prompt.subspan(length_, count), true);
        prefill_.run();
        ++progress.done;
        progress.tokens += count;
        progress.seconds = stopwatch.seconds();
        monitor.progress(progress);
    }
    return prefill_.logits(0);
}

std::span<const float> Generator::append(TokenId id) {
    ensure(length_ > 0 && length_ < context_, "a sequence has begun, and has room");
    decode_.add(0, length_++, {&id, 1}, true);
    decode_.run();
    return decode_.logits(0);
}

} // namespace vernier
