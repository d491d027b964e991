#pragma once

// Between a model's parameters and the tensors of a GGUF file.

#include "engine/formats/gguf.h"
#include "engine/graph/parameter_spec.h"
#include "engine/models/architecture.h"

namespace vernier {

class GgufTensors {
public:
    /// A tensor of the file that a parameter is, or is half of.
    struct Part {
        std::string name;
        Shape shape;
        Rearranging of; ///< From the parameter's elements.
    };

    /// Both must outlive it. Throws an Error if llama.cpp has no such architecture.
    GgufTensors(const GgufDialect& dialect, const DecoderConfig& config);

    /// "blk.3.attn_q.weight", or for its adapter "blk.3.attn_q.weight.lora_a"
    [[nodiscard]] std::string name_of(const std::string& parameter) const;
    /// A projection is always [out, in] there, and a convolution [channels, taps].
    [[nodiscard]] Shape shape_of(const ParameterSpec& spec) const;
    /// The experts' gates are a tensor of their own there.
    [[nodiscard]] std::vector<Part> parts_of(const ParameterSpec& spec) const;
    /// Whether its inputs are in another order there.
    [[nodiscard]] bool moves_columns(const ParameterSpec& spec) const;
    /// A file's tensors as parameters, under their names. Any that is none keeps its own name.
    [[nodiscard]] StoredTensors as_parameters(StoredTensors tensors) const;

private:
    [[nodiscard]] bool is_transposed(const ParameterSpec& spec) const;
    [[nodiscard]] std::optional<StoredTensor> take(StoredTensors& tensors, const ParameterSpec& spec) const;
    /// There, or else back.
    [[nodiscard]] Rearranging rearranging(const ParameterSpec& spec, bool to_gguf) const;

    const GgufDialect* dialect_;
    const DecoderConfig* config_;
};

/// The adapters of a file for llama.cpp's --lora, on the linear layers of this model.
Lora read_gguf_adapter(const GgufFile& file, const GgufDialect& dialect, const DecoderConfig& config);

} // namespace vernier
