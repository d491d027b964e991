#pragma once

// The keys of a GGUF file that describe its model, and those that architectures have in common.

#include "engine/formats/gguf.h"
#include "engine/models/architecture.h"

namespace vernier {

// The tensors with a divisor for each of RoPE's frequencies. In what a dialect writes, they are keys like the others.
inline constexpr const char* rope_divisors = "rope_freqs.weight";
inline constexpr const char* short_divisors = "rope_factors_short.weight";
inline constexpr const char* long_divisors = "rope_factors_long.weight";
inline constexpr std::array divisor_tensors{rope_divisors, short_divisors, long_divisors};
using Divisors = std::map<std::string, std::vector<float>>;

/// Reads the keys that begin with the architecture's name, and notes which it has read.
class GgufKeys {
public:
    explicit GgufKeys(const GgufFile& file);
    /// For a file that is not written yet, whose tensors have only their shapes.
    GgufKeys(JsonView metadata, const StoredTensors& tensors, Divisors divisors)
        : metadata_(std::move(metadata)), tensors_(&tensors), divisors_(std::move(divisors)) {}

    [[nodiscard]] JsonView operator[](std::string_view key);
    [[nodiscard]] Index size(std::string_view key, std::optional<Index> fallback = {}, Index least = 1);
    [[nodiscard]] double positive(std::string_view key, std::optional<double> fallback = {});
    /// Of a key that has one value, or one for each layer.
    [[nodiscard]] Index of_layer(std::string_view key, Index layer, std::optional<Index> fallback = {},
                                 Index least = 1);

    [[nodiscard]] bool has_tensor(const std::string& name) const { return tensors_->contains(name); }
    [[nodiscard]] Index vocabulary_size();
    /// Empty if it has none.
    [[nodiscard]] const std::vector<float>& divisors(const char* tensor) { return divisors_[tensor]; }
    [[nodiscard]] bool has_read(std::string_view key) const;
    [[nodiscard]] std::vector<JsonView> unread() const;

private:
    JsonView metadata_;
    const StoredTensors* tensors_;
    Divisors divisors_;
    std::set<std::string> read_;
};

// Under Llama's names.

/// The sizes, and whether the head is tied.
Json sizes_from_gguf(GgufKeys& keys, bool rotates_part = false);
/// Those of the experts. They are read first, since a file with any is otherwise refused.
Json experts_from_gguf(GgufKeys& keys);
Json sizes_for_gguf(const DecoderConfig& model);
/// For an architecture that has no sliding window there. The context ends where the window would begin to matter.
Json sizes_without_windows(const DecoderConfig& model);
/// A `rope_parameters`.
Json rope_from_gguf(GgufKeys& keys);
/// If `has_divisors`, llama.cpp reads those for this architecture.
Json rope_for_gguf(const RotaryPositions& rotary, bool has_divisors);
/// Both of those, for one RoPE in all layers.
Json llama_like_from_gguf(GgufKeys& keys);
/// With whichever biases the file has.
Json biased_llama_from_gguf(GgufKeys& keys);
Json llama_like_for_gguf(const DecoderConfig& model, ConfigReader& config);
GgufDialect::Modules llama_like_modules(GgufDialect::Modules others = {});

/// What divides each of the frequencies that theta alone would give.
std::vector<double> divisors_of(const RotaryPositions& rotary);

/// The config.json that says what the keys do.
Json config_from_gguf(GgufKeys& keys, const JsonView& metadata);

} // namespace vernier
