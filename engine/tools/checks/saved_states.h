#pragma once

#include "engine/data/dataset.h"
#include "engine/formats/safetensors.h"
#include "engine/nn/decoder_config.h"

namespace vernier {

/// What transformers computed for some rows, in a safetensors file. docs/formats.md gives its tensors.
class SavedStates {
public:
    /// Throws an Error that names a tensor which is missing, or does not fit the model.
    SavedStates(fs::path path, const DecoderConfig& config);

    [[nodiscard]] const Dataset& rows() const { return rows_; }
    /// Throws an Error unless each of `rows` is the start of the saved one in its place.
    void require_rows(std::span<const Row> rows, const std::string& source) const;

    /// The logits may be left out, being large.
    [[nodiscard]] bool has_logits() const { return tensors_.contains("logits"); }
    /// The part of a stage's states that has this shape, from a column on. Past the last column it holds zeros.
    [[nodiscard]] std::vector<float> read(Index stage, const Shape& shape, Index first_column) const;

private:
    [[nodiscard]] const StoredTensor& find(const std::string& name) const;
    void read_rows(Index vocabulary_size);
    void add_stage(const std::string& name, Index width);

    fs::path path_;
    StoredTensors tensors_;
    Dataset rows_;
    std::vector<StoredTensor> stages_;
};

} // namespace vernier
