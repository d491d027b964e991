#pragma once

#include "engine/memory/span.h"

#include <optional>
#include <span>
#include <string>

namespace vernier {

/// Describes the first fault of a placement, if it has one: a span that is misaligned, outside the arena, in two of
/// its buffers, or on top of another that is live. It shares no code with the packer.
std::optional<std::string> find_placement_fault(std::span<const Span> spans, std::span<const Index> offsets,
                                                Index arena_bytes, Index alignment, Index buffer_bytes = one_buffer);

} // namespace vernier
