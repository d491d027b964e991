// A model of NCCL for the emulated GPU. A call is work on its stream, like a kernel, and the ranks' processes meet
// through files. It holds the callers to NCCL's rule: the same calls, with the same sizes, in the same order.

#if __has_include(<nccl.h>)

#include "tests/simt/simt.h"

#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>
#include <random>
#include <sstream>
#include <thread>
#include <vector>

#include <nccl.h>

// NOLINTBEGIN(readability-identifier-naming): NCCL's names

struct ncclComm {
    std::filesystem::path folder;
    int rank;
    int ranks;
    long calls = 0;
    std::atomic<bool> is_cut = false, is_aborted = false;

    /// SIMT_NCCL_CALLS has the link go down after so many, and then nothing comes back until the abort.
    void fail_if_asked() {
        const char* most = std::getenv("SIMT_NCCL_CALLS"); // NOLINT(concurrency-mt-unsafe)
        if (most != nullptr && calls >= std::stol(most)) {
            is_cut = true;
            is_aborted.wait(false);
        }
    }

    [[nodiscard]] std::filesystem::path file(long call, int from) const {
        return folder / (std::to_string(call) + "-from-" + std::to_string(from));
    }

    /// Each rank's bytes. It ends the process if another rank has made another call.
    std::vector<std::string> exchange(const std::string& call, const void* data, std::size_t bytes) {
        fail_if_asked();
        if (is_aborted) {
            std::vector<std::string> nothing(ranks, std::string(bytes, 0));
            return nothing;
        }
        const std::filesystem::path draft = file(-1, rank);
        (std::ofstream(draft, std::ios::binary) << call)
            .write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
        std::filesystem::rename(draft, file(++calls, rank));
        std::vector<std::string> all;
        for (int from = 0; from < ranks; ++from) {
            while (!std::filesystem::exists(file(calls, from))) {
                std::this_thread::sleep_for(std::chrono::microseconds(50));
            }
            const std::string content =
                (std::ostringstream() << std::ifstream(file(calls, from), std::ios::binary).rdbuf()).str();
            if (!content.starts_with(call) || content.size() != call.size() + bytes) {
                std::abort();
            }
            all.push_back(content.substr(call.size()));
        }
        std::filesystem::remove(file(calls - 1, rank)); // Everyone has come here, and so has read it.
        return all;
    }
};

namespace {

using vernier::simt::enqueue;
using vernier::simt::reads;
using vernier::simt::writes;

int open_groups = 0; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): as in NCCL

template <class T>
void add_up(const std::vector<std::string>& parts, void* to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        T sum{0.0F};
        for (const std::string& part : parts) {
            T term;
            std::memcpy(static_cast<void*>(&term), part.data() + i * sizeof(T), sizeof(T));
            sum = static_cast<T>(static_cast<float>(sum) + static_cast<float>(term));
        }
        static_cast<T*>(to)[i] = sum;
    }
}

ncclResult_t result_of(cudaError_t status) {
    return status == cudaSuccess ? ncclSuccess : ncclUnhandledCudaError;
}

} // namespace

ncclResult_t ncclGetUniqueId(ncclUniqueId* uniqueId) {
    const std::string folder =
        std::filesystem::temp_directory_path() / ("nccl-" + std::to_string(std::random_device{}()));
    folder.copy(uniqueId->internal, sizeof uniqueId->internal - 1);
    return std::filesystem::create_directory(folder) ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int nranks, ncclUniqueId commId, int rank) {
    static std::list<ncclComm> all; // Work that is queued may outlive an abort.
    *comm = &all.emplace_back(commId.internal, rank, nranks);
    return std::filesystem::is_directory((*comm)->folder) && rank < nranks ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
    comm->is_aborted = true;
    comm->is_aborted.notify_all();
    return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* asyncError) {
    *asyncError = comm->is_cut ? ncclRemoteError : ncclSuccess;
    return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t /*result*/) {
    return "the model of NCCL refused the call";
}

ncclResult_t ncclGroupStart() {
    ++open_groups;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
    return open_groups-- > 0 ? ncclSuccess : ncclInvalidUsage;
}

ncclResult_t ncclAllReduce(const void* sendbuff, void* recvbuff, size_t count, ncclDataType_t datatype, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
    if (op != ncclSum || (datatype != ncclFloat32 && datatype != ncclFloat16 && datatype != ncclBfloat16)) {
        return ncclInvalidArgument;
    }
    const std::size_t bytes = count * (datatype == ncclFloat32 ? 4 : 2);
    const auto add =
        datatype == ncclFloat32 ? add_up<float> : (datatype == ncclFloat16 ? add_up<__half> : add_up<__nv_bfloat16>);
    return result_of(enqueue(stream, "ncclAllReduce", [=] {
        if (reads(sendbuff, bytes) && writes(recvbuff, bytes)) {
            add(comm->exchange("sum of type " + std::to_string(datatype), sendbuff, bytes), recvbuff, count);
        }
    }));
}

ncclResult_t ncclBroadcast(const void* sendbuff, void* recvbuff, size_t count, ncclDataType_t datatype, int root,
                           ncclComm_t comm, cudaStream_t stream) {
    if (datatype != ncclUint8 || root >= comm->ranks) {
        return ncclInvalidArgument;
    }
    return result_of(enqueue(stream, "ncclBroadcast", [=] {
        if (reads(sendbuff, count) && writes(recvbuff, count)) {
            comm->exchange("from rank " + std::to_string(root), sendbuff, count)[root].copy(
                static_cast<char*>(recvbuff), count);
        }
    }));
}

// NOLINTEND(readability-identifier-naming)

#endif
