#include "engine/core/error.h"
#include "engine/core/index.h"
#include "engine/core/monitor.h"
#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/work_queue.h"
#include "engine/dist/launch.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <numeric>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <mpi.h>

namespace vernier::dist {
namespace {

/// All the ranks of Open MPI. The library is loaded only now, so that the program starts on a machine that lacks it.
/// Only the thread that made it may use it. A failure to communicate ends every rank.
class World {
public:
    World();
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    [[nodiscard]] Index rank() const { return rank_; }
    [[nodiscard]] Index ranks() const { return ranks_; }

    /// Returns when every rank has called it. MPI's own calls spin as they wait, and this one sleeps.
    void meet();
    void sum(std::span<float> values);
    void sum(std::span<double> values);
    void broadcast(std::span<std::byte> bytes, Index root);
    [[nodiscard]] std::vector<std::string> gather(const std::string& own);
    /// From any thread.
    void abort(int exit_status);

private:
    struct Library;

    const Library* mpi_;
    int rank_ = 0;
    int ranks_ = 1;
};

template <class Pointer>
Pointer find(const char* name) {
    // Its plugins need its symbols, so they are global.
    static void* const library = open_library("mpi", 40, Symbols::Global);
    void* symbol = library == nullptr ? nullptr : dlsym(library, name);
    if (symbol == nullptr) {
        throw unmet("Open MPI's library, libmpi 40, {}; on Debian, install openmpi-bin",
                    library == nullptr ? "cannot be loaded" : fmt::format("has no {}", name));
    }
    return reinterpret_cast<Pointer>(symbol);
}

int count_of(auto values) {
    return static_cast<int>(values.size());
}

/// Open MPI's handles are the addresses of objects in the library, so they are looked up as its functions are.
struct World::Library {
    decltype(&MPI_Init_thread) init = find<decltype(init)>("MPI_Init_thread");
    decltype(&MPI_Finalize) finalize = find<decltype(finalize)>("MPI_Finalize");
    decltype(&MPI_Abort) abort = find<decltype(abort)>("MPI_Abort");
    decltype(&MPI_Comm_rank) rank = find<decltype(rank)>("MPI_Comm_rank");
    decltype(&MPI_Comm_size) size = find<decltype(size)>("MPI_Comm_size");
    decltype(&MPI_Ibarrier) start_barrier = find<decltype(start_barrier)>("MPI_Ibarrier");
    decltype(&MPI_Test) test = find<decltype(test)>("MPI_Test");
    decltype(&MPI_Allreduce) all_reduce = find<decltype(all_reduce)>("MPI_Allreduce");
    decltype(&MPI_Bcast) broadcast = find<decltype(broadcast)>("MPI_Bcast");
    decltype(&MPI_Allgather) gather = find<decltype(gather)>("MPI_Allgather");
    decltype(&MPI_Allgatherv) gather_uneven = find<decltype(gather_uneven)>("MPI_Allgatherv");

    MPI_Comm world = find<MPI_Comm>("ompi_mpi_comm_world");
    MPI_Op sum = find<MPI_Op>("ompi_mpi_op_sum");
    MPI_Datatype bytes = find<MPI_Datatype>("ompi_mpi_byte");
    MPI_Datatype ints = find<MPI_Datatype>("ompi_mpi_int");
    MPI_Datatype floats = find<MPI_Datatype>("ompi_mpi_float");
    MPI_Datatype doubles = find<MPI_Datatype>("ompi_mpi_double");
};

World::World() {
    static const Library library;
    mpi_ = &library;
    int granted = 0;
    mpi_->init(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    mpi_->rank(mpi_->world, &rank_);
    mpi_->size(mpi_->world, &ranks_);
}

World::~World() {
    meet();
    mpi_->finalize();
}

void World::meet() {
    constexpr double eager_seconds = 100e-6;
    MPI_Request request{};
    mpi_->start_barrier(mpi_->world, &request);
    const Stopwatch waited;
    for (int done = 0; mpi_->test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
        if (const double seconds = waited.seconds(); seconds > eager_seconds) {
            std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds / 20, 0.005)));
        }
    }
}

void World::sum(std::span<float> values) {
    mpi_->all_reduce(MPI_IN_PLACE, values.data(), count_of(values), mpi_->floats, mpi_->sum, mpi_->world);
}

void World::sum(std::span<double> values) {
    mpi_->all_reduce(MPI_IN_PLACE, values.data(), count_of(values), mpi_->doubles, mpi_->sum, mpi_->world);
}

void World::broadcast(std::span<std::byte> bytes, Index root) {
    mpi_->broadcast(bytes.data(), count_of(bytes), mpi_->bytes, static_cast<int>(root), mpi_->world);
}

std::vector<std::string> World::gather(const std::string& own) {
    const int length = count_of(std::span(own));
    std::vector<int> lengths(ranks_);
    mpi_->gather(&length, 1, mpi_->ints, lengths.data(), 1, mpi_->ints, mpi_->world);
    std::vector<int> starts(ranks_);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string joined(starts.back() + lengths.back(), '\0');
    mpi_->gather_uneven(own.data(), length, mpi_->bytes, joined.data(), lengths.data(), starts.data(), mpi_->bytes,
                        mpi_->world);
    std::vector<std::string> texts(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) {
        texts[rank] = joined.substr(starts[rank], lengths[rank]);
    }
    return texts;
}

void World::abort(int exit_status) {
    mpi_->abort(mpi_->world, exit_status);
}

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

/// Leaves the process only the GPU at this place among those that it sees, unless it has been given just one.
void take_gpu(Index place) {
    constexpr const char* name = "CUDA_VISIBLE_DEVICES";
    const char* visible = std::getenv(name); // NOLINT(concurrency-mt-unsafe): no job has started
    const std::vector<std::string> gpus = comma_separated(visible == nullptr ? "" : visible);
    if (visible == nullptr || gpus.size() > 1) {
        const std::string listed = place < std::ssize(gpus) ? gpus[place] : "";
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
        take_gpu(std::count(machines.begin(), machines.begin() + rank, machines[rank]));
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
