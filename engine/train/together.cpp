#include "engine/train/together.h"

#include <algorithm>

namespace vernier {

void together(Communicator& group, const std::function<void()>& work) {
    if (group.ranks() == 1) {
        return work();
    }
    std::string failure; // Its kind, and then its message.
    try {
        work();
    } catch (const Error& error) {
        failure = static_cast<char>(error.kind()) + std::string(error.what());
    }
    const std::vector<std::string> all = group.gather(failure);
    const auto first = std::ranges::find_if(all, [](const std::string& each) { return !each.empty(); });
    if (first != all.end()) {
        const Error error(static_cast<Error::Kind>(first->front()), first->substr(1));
        throw SharedError(first == all.begin() ? error : error.at(fmt::format("rank {}", first - all.begin())));
    }
}

void require_ranks(const Communicator& group, Index ranks) {
    if (ranks != group.ranks()) {
        throw bad_input("--ranks is {}, but {} running; `vernier train` starts them, and so does mpirun", ranks,
                        group.ranks() == 1 ? "one process is" : fmt::format("{} processes are", group.ranks()));
    }
}

void require_alike(Communicator& group, std::string_view what, const std::string& own, std::string_view advice) {
    const std::vector<std::string> all = group.gather(own);
    const auto other = std::ranges::find_if(all, [&](const std::string& each) { return each != all.front(); });
    if (other != all.end()) {
        throw SharedError(bad_input("ranks 0 and {} differ in {}; {}", other - all.begin(), what, advice));
    }
}

} // namespace vernier
