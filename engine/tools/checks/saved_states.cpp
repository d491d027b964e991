#include "engine/tools/checks/saved_states.h"

#include <algorithm>

namespace vernier {

SavedStates::SavedStates(fs::path path, const DecoderConfig& config)
    : path_(std::move(path)), tensors_(open_safetensors(path_)) {
    read_rows(config.vocabulary_size);
    add_stage("embeddings", config.hidden_size);
    for (std::size_t i = 0; i < config.layers.size(); ++i) {
        add_stage(fmt::format("layers.{}", i), config.hidden_size);
    }
    if (const std::string extra = fmt::format("layers.{}", config.layers.size()); tensors_.contains(extra)) {
        throw bad_input("{}: it has a tensor {}, but the model has {} layers", path_.string(), extra,
                        config.layers.size());
    }
    add_stage("norm", config.hidden_size);
    if (has_logits()) {
        add_stage("logits", config.vocabulary_size);
    }
}

const StoredTensor& SavedStates::find(const std::string& name) const {
    const auto found = tensors_.find(name);
    if (found == tensors_.end()) {
        throw bad_input("{}: tensor {} is missing; docs/formats.md shows how to save hidden states", path_.string(),
                        name);
    }
    return found->second;
}

void SavedStates::read_rows(Index vocabulary_size) {
    const StoredTensor& tensor = find("input_ids");
    if (tensor.dtype != DType::I32 || tensor.shape.rank() != 2 || tensor.shape.elements() == 0) {
        throw bad_input("{}: tensor input_ids is {} {}, and must be I32 [rows, tokens]", path_.string(),
                        tensor.dtype_name, to_string(tensor.shape));
    }
    std::vector<std::int32_t> ids(tensor.shape.elements());
    tensor.read(0, DType::I32, std::as_writable_bytes(std::span(ids)));
    if (const auto [least, most] = std::ranges::minmax(ids); least < 0 || most >= vocabulary_size) {
        throw bad_input("{}: input_ids has the id {}, and the model has {} tokens", path_.string(),
                        least < 0 ? least : most, vocabulary_size);
    }
    for (Index first = 0; first < std::ssize(ids); first += tensor.shape.columns()) {
        const std::span row = std::span(ids).subspan(first, tensor.shape.columns());
        rows_.add({row, row});
    }
}

void SavedStates::add_stage(const std::string& name, Index width) {
    const StoredTensor& tensor = find(name);
    const Shape expected{rows_.size(), std::ssize(rows_[0].ids), width};
    if (!tensor.dtype || !is_float(*tensor.dtype) || tensor.shape != expected) {
        throw bad_input("{}: tensor {} is {} {}, but the model and input_ids imply floats of shape {}", path_.string(),
                        name, tensor.dtype_name, to_string(tensor.shape), to_string(expected));
    }
    stages_.push_back(tensor);
}

void SavedStates::require_rows(std::span<const Row> rows, const std::string& source) const {
    for (Index i = 0; i < std::ssize(rows); ++i) {
        if (!std::ranges::equal(rows[i].ids, rows_[i].first(std::ssize(rows[i].ids)).ids)) {
            throw bad_input("{}: row {} of input_ids is not that of {}; without --data, the saved rows are used",
                            path_.string(), i, source);
        }
    }
}

std::vector<float> SavedStates::read(Index stage, const Shape& shape, Index first_column) const {
    const StoredTensor& tensor = stages_.at(stage);
    const Index columns = std::min(shape.columns(), tensor.shape.columns() - first_column);
    std::vector<float> values(shape.elements());
    for (Index token = 0; token < shape.rows(); ++token) {
        const Index saved_token = token / shape[1] * tensor.shape[1] + token % shape[1];
        tensor.read(saved_token * tensor.shape.columns() + first_column, DType::F32,
                    std::as_writable_bytes(std::span(values).subspan(token * shape.columns(), columns)));
    }
    return values;
}

} // namespace vernier
