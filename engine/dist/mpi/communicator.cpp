#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/work_queue.h"
#include "engine/dist/launch.h"
#include "engine/dist/mpi/world.h"

#include <algorithm>
#include <cstdlib>

namespace vernier::dist {
namespace {

/// Tensors travel as one stream of elements, a buffer at a time. So small ones share a message, narrow ones are summed
/// in fp32, and it does not matter where in its arena a rank keeps each.
class Staging {
public:
    /// `exchange` is given each fill of the buffer. Without `as`, the tensors are plain bytes.
    template <class Exchange>
    void pass(std::span<const HostTensor> tensors, std::optional<DType> as, const Exchange& exchange) {
        for (Place from; from.tensor < std::ssize(tensors);) {
            // What would fill the buffer as it is needs no copy.
            const auto& [bytes, dtype] = tensors[from.tensor];
            if (const Index room = std::ssize(buffer_) * size_of(DType::F32);
                as.value_or(dtype) == dtype && std::ssize(bytes) - from.byte > room) {
                exchange(bytes.subspan(from.byte, room));
                from.byte += room;
                continue;
            }
            const std::span<std::byte> filled = walk(tensors, from, as, true).second;
            exchange(filled);
            from = walk(tensors, from, as, false).first;
        }
    }

private:
    struct Place {
        Index tensor = 0;
        Index byte = 0;
    };

    /// Copies a buffer's worth in or out. Returns where that ends, and the part of the buffer that it takes.
    std::pair<Place, std::span<std::byte>> walk(std::span<const HostTensor> tensors, Place at, std::optional<DType> as,
                                                bool inwards) {
        const std::span<std::byte> whole = std::as_writable_bytes(std::span(buffer_));
        std::span<std::byte> free = whole;
        while (!free.empty() && at.tensor < std::ssize(tensors)) {
            const auto& [bytes, dtype] = tensors[at.tensor];
            const Index stored = as ? size_of(dtype) : 1;
            const Index staged = as ? size_of(*as) : 1;
            const Index count = std::min((std::ssize(bytes) - at.byte) / stored, std::ssize(free) / staged);
            const std::span<std::byte> there = bytes.subspan(at.byte, count * stored);
            const std::span<std::byte> here = free.first(count * staged);
            if (as && *as != dtype) {
                inwards ? convert(dtype, there, *as, here) : convert(*as, here, dtype, there);
            } else {
                std::ranges::copy(inwards ? there : here, (inwards ? here : there).begin());
            }
            free = free.subspan(here.size());
            at.byte += std::ssize(there);
            at = at.byte == std::ssize(bytes) ? Place{at.tensor + 1} : at;
        }
        return {at, whole.first(whole.size() - free.size())};
    }

    std::vector<float> buffer_ = std::vector<float>(Index{1} << 19);
};

/// Leaves the process only the card at this place among those that it sees, unless it has been given just one.
void take_card(Index place) {
    constexpr const char* name = "CUDA_VISIBLE_DEVICES";
    const char* visible = std::getenv(name); // NOLINT(concurrency-mt-unsafe): no job has started
    const std::vector<std::string> cards = comma_separated(visible == nullptr ? "" : visible);
    if (visible == nullptr || cards.size() > 1) {
        const std::string listed = place < std::ssize(cards) ? cards[place] : "";
        setenv(name, (visible == nullptr ? std::to_string(place) : listed).c_str(), 1); // NOLINT(concurrency-mt-unsafe)
    }
}

/// One thread makes every call to MPI, so sums go on beside the backward pass.
class MpiCommunicator final : public Communicator {
public:
    MpiCommunicator() {
        queue_.run([this] { world_ = std::make_unique<World>(); });
        const Index rank = world_->rank();
        const std::vector<std::string> machines = gather(machine_name());
        const std::vector<std::string> cores = gather(machines[rank] + " " + allowed_cores());
        placement_ = {rank, world_->ranks(), std::ranges::count(machines, machines[rank]),
                      std::ranges::count(cores, cores[rank])};
        take_card(std::count(machines.begin(), machines.begin() + rank, machines[rank]));
    }

    ~MpiCommunicator() override {
        queue_.run([this] { world_.reset(); });
    }

    MpiCommunicator(const MpiCommunicator&) = delete;
    MpiCommunicator& operator=(const MpiCommunicator&) = delete;

    [[nodiscard]] Placement placement() const override { return placement_; }

    void start_all_reduce(std::span<const HostTensor> tensors) override {
        queue_.start([this, tensors] {
            world_->meet();
            staging_.pass(tensors, DType::F32, [&](std::span<std::byte> part) {
                world_->sum(std::span(reinterpret_cast<float*>(part.data()), part.size() / sizeof(float)));
            });
        });
    }

    void await_all_reduce() override { queue_.wait(); }

    void broadcast(std::span<const HostTensor> tensors, Index root) override {
        queue_.run([&] {
            world_->meet();
            staging_.pass(tensors, std::nullopt, [&](std::span<std::byte> part) { world_->broadcast(part, root); });
        });
    }

    void sum(std::span<double> values) override {
        queue_.run([&] {
            world_->meet();
            world_->sum(values);
        });
    }

    [[nodiscard]] std::vector<std::string> gather(const std::string& own) override {
        std::vector<std::string> all;
        queue_.run([&] {
            world_->meet();
            all = world_->gather(own);
        });
        return all;
    }

    void abort(int exit_status) override { world_->abort(exit_status); }

private:
    std::unique_ptr<World> world_;
    Staging staging_;
    Placement placement_;
    WorkQueue queue_;
};

} // namespace

std::unique_ptr<Communicator> join() {
    // A sum that waits for another rank would otherwise spin on a core that the backward pass needs.
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0); // NOLINT(concurrency-mt-unsafe): no job has started
    return std::make_unique<MpiCommunicator>();
}

} // namespace vernier::dist
