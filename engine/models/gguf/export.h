#pragma once

#include "engine/models/gguf/keys.h"
#include "engine/models/language_model.h"
#include "engine/precision/policy.h"

namespace vernier {

/// The type of each matrix, by its parameter's name. Every other tensor is fp32.
using MatrixTypes = std::map<std::string, DType>;

/// A projection, the head, or a table with a row for each token.
inline bool is_weight_matrix(const ParameterSpec& spec) {
    return (spec.is_linear && spec.shape.rows() > 1) || (spec.by_token && !spec.is_adapter);
}

/// Those of `export --dtype`. A name with a q is llama-quantize's mixture of that name.
MatrixTypes types_named(const LanguageModel& model, const std::string& name, bool adapters_alone);
/// Those that the policy gives the parameters, if they are frozen. Throws an Error for one that GGUF lacks.
MatrixTypes types_under(const LanguageModel& model, const Policy& policy, Monitor& monitor);

/// A model as a GGUF file, or its adapters as one.
class GgufExport {
public:
    /// Throws an Error if llama.cpp would compute anything else than the model does. The model must outlive it.
    GgufExport(const LanguageModel& model, bool adapters_alone, const Json& other_keys);

    /// `mixture` is the types' name, if they have one.
    void write(const fs::path& path, const WeightSource& weights, const MatrixTypes& types, const std::string& mixture,
               Monitor& monitor) const;
    [[nodiscard]] Index bytes(const MatrixTypes& types) const;

private:
    [[nodiscard]] std::vector<TensorToWrite> tensors(const MatrixTypes& types) const;
    void require_same_model() const;

    const LanguageModel* model_;
    bool adapters_alone_;
    std::vector<ParameterSpec> parameters_;
    std::shared_ptr<Json> metadata_;
    Divisors divisors_; ///< Of RoPE, if the file needs them.
};

} // namespace vernier
