#pragma once

// Keeping the ranks of a run in step.

#include "engine/core/error.h"
#include "engine/runtime/communicator.h"

#include <functional>

namespace vernier {

/// A failure after which no rank waits for another, so that rank 0 alone reports it and all end in order.
struct SharedError : Error {
    explicit SharedError(const Error& error) : Error(error) {}
};

/// Does work that makes no calls to the group. If it throws an Error on any rank, every rank throws the first of those.
void together(Communicator& group, const std::function<void()>& work);

/// Throws an Error unless the group has as many ranks as --ranks asks for.
void require_ranks(const Communicator& group, Index ranks);

/// Throws an Error on every rank unless they all give the same text. `what` is like "the data".
void require_alike(Communicator& group, std::string_view what, const std::string& own, std::string_view advice);

} // namespace vernier
