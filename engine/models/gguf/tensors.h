#pragma once

// Between a model's parameters and the tensors of a GGUF file.

#include "engine/formats/gguf.h"
#include "engine/graph/parameter_spec.h"
#include "engine/models/architecture.h"

namespace vernier {

class GgufTensors {
public:
    /// Both must outlive it.
    GgufTensors(const GgufDialect& dialect, const DecoderConfig& config) : dialect_(&dialect), config_(&config) {}

    /// "blk.3.attn_q.weight", or for its adapter "blk.3.attn_q.weight.lora_a"
    [[nodiscard]] std::string name_of(const std::string& parameter) const;
    /// A projection is always [out, in] there.
    [[nodiscard]] Shape shape_of(const ParameterSpec& spec) const;
    /// A parameter's elements as GGUF has them.
    [[nodiscard]] BlockSource stored(const ParameterSpec& spec, BlockSource elements) const;
    /// A file's tensors as parameters, under their names. Any that is none keeps its own name.
    [[nodiscard]] StoredTensors as_parameters(StoredTensors tensors) const;

private:
    [[nodiscard]] bool is_transposed(const ParameterSpec& spec) const;
    /// There, or else back.
    [[nodiscard]] std::function<BlockSource(BlockSource)> rearranging(const ParameterSpec& spec, bool to_gguf) const;

    const GgufDialect* dialect_;
    const DecoderConfig* config_;
};

/// The adapters of a file for llama.cpp's --lora, on the linear layers of this model.
Lora read_gguf_adapter(const GgufFile& file, const GgufDialect& dialect, const DecoderConfig& config);

} // namespace vernier
