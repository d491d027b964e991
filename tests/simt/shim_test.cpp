#include "tests/simt/shim_test_support.h"

#include <QTest>

#include <numeric>
#include <set>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using namespace vernier::simt;
using namespace vernier::simt::testing;

constexpr std::uint64_t seeds = 4;

class ShimTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { insert({}); }

    void each_mistake_is_caught_in_any_order_and_its_twin_passes() {
        Words host(probe_words);
        for (const Mistake& mistake : mistakes()) {
            for (std::uint64_t run = 0; run < 2 * seeds; ++run) {
                const bool faulty = run % 2 == 0;
                insert({.seed = run / 2});
                launch_probe(mistake.kernel, 2, probe_threads, probe_shared_bytes, nullptr,
                             {zeros(), host.data(), faulty});
                QVERIFY2((cudaStreamSynchronize(nullptr) != cudaSuccess) == faulty, mistake.name);
                QVERIFY2(fault_says("Probe): block (") == faulty && fault_says(mistake.symptom) == faulty,
                         mistake.name);
            }
        }
    }

    void every_thread_runs_once_in_an_order_that_the_seed_decides() {
        const auto order = [](std::uint64_t seed) {
            insert({.seed = seed});
            unsigned* words = zeros(769);
            launch_probe(sign_in, {2, 3, 2}, 64, 0, nullptr, {words});
            return download(words + 1, 768);
        };
        Words all(768);
        std::iota(all.begin(), all.end(), 0);
        QVERIFY(std::ranges::is_permutation(order(0), all));
        QCOMPARE(order(0), order(0));
        std::set<unsigned> blocks, warps, lanes;
        for (std::uint64_t seed = 0; seed < 16; ++seed) {
            const unsigned first = order(seed).front();
            blocks.insert(first / 64);
            warps.insert(first / 32 % 2);
            lanes.insert(first % 32);
        }
        QVERIFY(blocks.size() > 1 && warps.size() > 1 && lanes.size() > 1);
    }

    void shuffles_and_atomics_reduce() {
        unsigned* words = zeros();
        launch_probe(reduce, 3, 1024, 0, nullptr, {words});
        QCOMPARE(download(words, 2), (Words{3 * 1024 * 1025 / 2, 1024}));
    }

    void the_layouts_match_cute_and_pytorch() {
        QVERIFY(matches_the_oracle<std::uint16_t>(Instruction::Load, "ldmatrix"));
        QVERIFY(matches_the_oracle<std::uint16_t>(Instruction::LoadTransposed, "ldmatrix.trans"));
        QVERIFY(matches_the_oracle<__half>(Instruction::F16, "m16n8k16"));
        QVERIFY(matches_the_oracle<__nv_bfloat16>(Instruction::Bf16, "m16n8k16"));
        QVERIFY(matches_the_oracle<float>(Instruction::Tf32, "m16n8k8"));
        QVERIFY(matches_the_oracle<__half>(Instruction::SparseF16, "sp.m16n8k32"));
        QVERIFY(matches_the_oracle<__nv_bfloat16>(Instruction::SparseBf16, "sp.m16n8k32"));
    }

    void operands_are_decoded_as_on_the_gpu() {
        const auto product = [](Instruction instruction, std::uint32_t a, std::uint32_t b) {
            return execute(instruction, {Lane{{a}, {b}}})[0].c[0];
        };
        QVERIFY(product(Instruction::Tf32, 0x3F80'3FFF, 0x3F80'0000) == 1 + 0x1p-10F);
        QVERIFY(product(Instruction::F16, 0x8001, 0x3C00) == -0x1p-24F);
        QVERIFY(product(Instruction::F16, 0x7C00, 0x3C00) == std::numeric_limits<float>::infinity());
    }

    void a_launch_past_the_limits_is_refused() {
        const auto error_of = [](dim3 blocks, unsigned threads, std::size_t shared_bytes) {
            launch_probe(increment, blocks, threads, shared_bytes, nullptr, {zeros()});
            return cudaGetLastError();
        };
        const auto raise_to = [](int bytes) {
            const auto* kernel = reinterpret_cast<const void*>(increment);
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
            return cudaGetLastError();
        };
        insert({.capability = 89});
        QCOMPARE(error_of(1, 1056, 0), cudaErrorInvalidConfiguration);
        QCOMPARE(error_of(0, 32, 0), cudaErrorInvalidConfiguration);
        QCOMPARE(error_of({1, 65536}, 32, 0), cudaErrorInvalidConfiguration);
        QCOMPARE(error_of(1, 32, 49152), cudaSuccess);
        QCOMPARE(error_of(1, 32, 49153), cudaErrorInvalidValue);
        QCOMPARE(raise_to(101377), cudaErrorInvalidValue);
        QCOMPARE(raise_to(101376), cudaSuccess);
        QCOMPARE(error_of(1, 32, 101376), cudaSuccess);
    }

    void new_memory_is_poisoned_and_running_out_is_not_sticky() {
        void* arena = nullptr;
        void* more = nullptr;
        QCOMPARE(cudaMalloc(&arena, gpu().memory_bytes), cudaSuccess);
        QCOMPARE(download(static_cast<unsigned*>(arena) + 1'000'000'000, 1), Words{~0U});
        QCOMPARE(cudaMalloc(&more, 1), cudaErrorMemoryAllocation);
        QCOMPARE(cudaFree(arena), cudaSuccess);
        QCOMPARE(cudaMalloc(&more, 1), cudaSuccess);
        QCOMPARE(cudaMemsetAsync(more, 0, 2, nullptr), cudaErrorInvalidValue);
    }

    void a_pinned_source_is_read_late_and_a_pageable_one_at_once() {
        unsigned* words = zeros();
        void* pinned = nullptr;
        cudaMallocHost(&pinned, sizeof(unsigned));
        unsigned pageable = 0;
        for (unsigned* source : {static_cast<unsigned*>(pinned), &pageable}) {
            *source = 1;
            cudaMemcpyAsync(words + (source == pinned ? 0 : 1), source, sizeof *source, cudaMemcpyHostToDevice,
                            nullptr);
            *source = 2;
        }
        QCOMPARE(download(words, 2), (Words{2, 1}));
        QVERIFY(counts().pinned_uploads == 1 && counts().pageable_uploads == 1);
    }

    void streams_race_only_for_the_same_bytes_without_a_wait() {
        const auto races = [](std::uint64_t seed, bool captured, std::size_t offset, bool waits) {
            const TwoStreams two(seed);
            const auto work = [&] { two.increment_on_both(offset, waits); };
            if (captured) {
                cudaGraphLaunch(two.capture(work), two.first);
            } else {
                work();
            }
            return cudaStreamSynchronize(two.first) != cudaSuccess;
        };
        for (std::uint64_t run = 0; run < 2 * seeds; ++run) {
            const bool captured = run % 2 == 0;
            QVERIFY(races(run, captured, probe_threads - 1, false) && fault_says("missing wait between streams"));
            QVERIFY(!races(run, captured, probe_threads - 1, true) && counts().kernels == 2);
            QVERIFY(!races(run, captured, probe_threads, false) && counts().kernels == 2);
        }
    }

    void the_host_orders_only_what_it_launches_after_its_wait() {
        for (const bool early : {true, false}) {
            const TwoStreams two;
            const auto read = [&] { std::ignore = reads(two.words, 1); };
            increment_on(two.first, two.words);
            if (!early) {
                cudaStreamSynchronize(two.first);
            }
            enqueue(two.second, "library", read);
            QCOMPARE(cudaStreamSynchronize(two.first), cudaSuccess);
            cudaStreamSynchronize(two.second);
            QCOMPARE(fault_says("library: missing wait"), early);
        }
    }

    void a_graph_runs_at_each_launch_and_not_before() {
        const TwoStreams two;
        cudaGraphExec_t graph = two.capture([&] { two.increment_on_both(probe_threads, false); });
        for (cudaStream_t stream : {two.first, two.second, two.first}) {
            QCOMPARE(cudaGraphLaunch(graph, stream), cudaSuccess);
        }
        QCOMPARE(cudaGraphExecDestroy(graph), cudaSuccess);
        QCOMPARE(counts().kernels, 0);
        QCOMPARE(download(two.words, 128, two.first), Words(128, 3));
        QVERIFY(counts().kernels == 6 && counts().graph_launches == 3 && counts().widest_graph == 2);
    }

    void a_capture_must_be_closed_in_itself() {
        const TwoStreams two;
        QVERIFY(two.capture([&] { two.order(two.first, two.second); }) == nullptr);
        QCOMPARE(cudaGetLastError(), cudaErrorStreamCaptureUnjoined);
        cudaError_t error = cudaSuccess;
        QVERIFY(two.capture([&] { error = two.order(two.second, two.first); }) == nullptr);
        QCOMPARE(error, cudaErrorStreamCaptureIsolation);
        QVERIFY(two.capture([&] { error = cudaStreamSynchronize(two.first); }) == nullptr);
        QCOMPARE(error, cudaErrorStreamCaptureUnsupported);
        QCOMPARE(cudaGetLastError(), cudaErrorStreamCaptureInvalidated);
        QCOMPARE(cudaStreamSynchronize(two.first), cudaSuccess);
    }

    void a_planned_failure_is_sticky() {
        unsigned* words = zeros();
        fail_after(2, cudaErrorECCUncorrectable);
        for (int i = 0; i < 3; ++i) {
            increment_on(nullptr, words);
        }
        QCOMPARE(cudaStreamSynchronize(nullptr), cudaErrorECCUncorrectable);
        QCOMPARE(counts().kernels, 2);
        QCOMPARE(cudaGetLastError(), cudaErrorECCUncorrectable);
        QCOMPARE(cudaFree(words), cudaErrorECCUncorrectable);
    }
};

QTEST_APPLESS_MAIN(ShimTest)
#include "shim_test.moc"
