#pragma once

#include "tests/simt/shim_test_kernels.h"
#include "tests/simt/simt.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <array>
#include <cstring>

namespace vernier::simt::testing {

using Words = std::vector<unsigned>;
using Lanes = std::array<Lane, 32>;

inline unsigned* zeros(std::size_t count = probe_words) {
    void* words = nullptr;
    cudaMalloc(&words, count * sizeof(unsigned));
    cudaMemsetAsync(words, 0, count * sizeof(unsigned), nullptr);
    cudaStreamSynchronize(nullptr);
    return static_cast<unsigned*>(words);
}

inline Words download(const unsigned* words, std::size_t count, cudaStream_t stream = nullptr) {
    Words copy(count);
    cudaMemcpyAsync(copy.data(), words, count * sizeof(unsigned), cudaMemcpyDeviceToHost, stream);
    return copy;
}

inline bool fault_says(const char* part) {
    return fault().find(part) != std::string::npos;
}

inline void increment_on(cudaStream_t stream, unsigned* words) {
    launch_probe(increment, 1, probe_threads, 0, stream, {words});
}

/// Two streams and an event, on a new GPU.
struct TwoStreams {
    explicit TwoStreams(std::uint64_t seed = 0) {
        insert({.seed = seed});
        words = zeros();
        cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
        cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    }

    cudaError_t order(cudaStream_t earlier, cudaStream_t later) const {
        cudaEventRecord(event, earlier);
        return cudaStreamWaitEvent(later, event);
    }

    /// Forks, increments on both streams from these offsets, and joins.
    void increment_on_both(std::size_t second_offset, bool waits) const {
        order(first, second);
        increment_on(first, words);
        if (waits) {
            order(first, second);
        }
        increment_on(second, words + second_offset);
        order(second, first);
    }

    cudaGraphExec_t capture(const std::function<void()>& work) const {
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t executable = nullptr;
        cudaStreamBeginCapture(first, cudaStreamCaptureModeRelaxed);
        work();
        if (cudaStreamEndCapture(first, &graph) == cudaSuccess) {
            cudaGraphInstantiateWithFlags(&executable, graph, 0);
            cudaGraphDestroy(graph);
        }
        return executable;
    }

    unsigned* words;
    cudaStream_t first = nullptr;
    cudaStream_t second = nullptr;
    cudaEvent_t event = nullptr;
};

template <class Element>
void pack(const QJsonValue& values, void* registers) {
    auto* next = static_cast<char*>(registers);
    for (const auto value : values.toArray()) {
        const auto element = static_cast<Element>(static_cast<float>(value.toInt()));
        std::memcpy(next, &element, sizeof element);
        next += sizeof element;
    }
}

inline Lanes execute(Instruction instruction, Lanes lanes) {
    insert({});
    auto* on_gpu = reinterpret_cast<Lane*>(zeros(sizeof lanes / sizeof(unsigned)));
    cudaMemcpyAsync(on_gpu, lanes.data(), sizeof lanes, cudaMemcpyHostToDevice, nullptr);
    launch_instruction(instruction, on_gpu);
    cudaMemcpyAsync(lanes.data(), on_gpu, sizeof lanes, cudaMemcpyDeviceToHost, nullptr);
    return lanes;
}

template <class Element>
bool matches_the_oracle(Instruction instruction, const char* name) {
    QFile file(VERNIER_FIXTURES "/tensor_cores.json");
    const QJsonObject oracle =
        QJsonDocument::fromJson(file.open(QFile::ReadOnly) ? file.readAll() : "")[name].toObject();
    Lanes lanes{};
    for (int i = 0; i < 32; ++i) {
        pack<Element>(oracle["a"][i], lanes[i].a);
        pack<Element>(oracle["b"][i], lanes[i].b);
        pack<float>(oracle["c"][i], lanes[i].c);
        lanes[i].metadata = static_cast<std::uint32_t>(oracle["metadata"][i].toInteger());
    }
    Lanes expected = lanes;
    for (int i = 0; i < 32; ++i) {
        if (oracle.contains("c")) {
            pack<float>(oracle["result"][i], expected[i].c);
        } else {
            pack<Element>(oracle["result"][i], expected[i].a);
        }
    }
    const auto same = [](const Lane& x, const Lane& y) {
        return std::ranges::equal(x.a, y.a) && std::ranges::equal(x.c, y.c);
    };
    return !std::ranges::equal(lanes, expected, same) &&
           std::ranges::equal(execute(instruction, lanes), expected, same);
}

} // namespace vernier::simt::testing
