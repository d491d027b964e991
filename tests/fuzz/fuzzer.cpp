// libFuzzer's entry points, for the reader that VERNIER_READER names. tests/fuzz/run starts it.

#include "engine/core/platform.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/readers.h"

#include <algorithm>
#include <cstdlib>

using namespace vernier;
using namespace vernier::fuzz;

namespace {

const Reader& chosen_reader() {
    static const auto chosen = std::ranges::find(readers(), environment("VERNIER_READER").value_or(""), &Reader::name);
    if (chosen == readers().end()) {
        for (const Reader& reader : readers()) {
            fmt::print("{}\n", reader.name);
        }
        std::exit(2);
    }
    return *chosen;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Adds the reader's samples to the corpus, if VERNIER_CORPUS names one.
int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const std::vector<std::string> samples = chosen_reader().samples();
    if (const std::optional<std::string> corpus = environment("VERNIER_CORPUS")) {
        for (std::size_t i = 0; i < samples.size(); ++i) {
            write_file(fs::path(*corpus) / fmt::format("sample-{}", i), samples[i]);
        }
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    (void)chosen_reader().accepts({reinterpret_cast<const char*>(data), size});
    return 0;
}

/// A third of the time, libFuzzer changes bytes as it does by itself.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    static Mutator mutator(chosen_reader().samples());
    if (seed % 3 == 0) {
        return LLVMFuzzerMutate(data, size, most);
    }
    char* text = reinterpret_cast<char*>(data);
    return mutator.mutate({text, size}, seed).copy(text, most);
}
}
// NOLINTEND(readability-identifier-naming)
