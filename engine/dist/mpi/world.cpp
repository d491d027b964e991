#include "engine/dist/mpi/world.h"

#include "engine/core/error.h"
#include "engine/core/monitor.h"

#include <numeric>
#include <thread>

#include <dlfcn.h>
#include <mpi.h>

namespace vernier::dist {
namespace {

template <class Pointer>
Pointer find(const char* name) {
    // Its plugins need its symbols, so they are global.
    static void* const library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
    void* symbol = library == nullptr ? nullptr : dlsym(library, name);
    if (symbol == nullptr) {
        throw unmet("Open MPI's library, libmpi.so.40, {}; on Debian, install openmpi-bin",
                    library == nullptr ? "cannot be loaded" : fmt::format("has no {}", name));
    }
    return reinterpret_cast<Pointer>(symbol);
}

int count_of(auto values) {
    return static_cast<int>(values.size());
}

} // namespace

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

} // namespace vernier::dist
