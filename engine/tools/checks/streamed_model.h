#pragma once

#include "engine/compile/compile.h"
#include "engine/data/dataset.h"
#include "engine/models/model.h"
#include "engine/runtime/executable.h"

namespace vernier {

/// A model's graph for one batch, cut into stages. Its vocabulary is a window of a few thousand rows: the embeddings
/// need only the batch's own tokens, and the head takes the whole vocabulary a window at a time.
class StagedBatch {
public:
    /// The rows are padded to the longest. If it `shows_inputs`, a stage also hands on the input of each linear layer,
    /// as input_of() its weight.
    StagedBatch(const DecoderConfig& config, std::span<const Row> rows, bool shows_inputs = false);

    [[nodiscard]] static std::string input_of(const std::string& weight) { return "input of " + weight; }

    [[nodiscard]] const std::vector<Stage>& stages() const { return decoder_.stages; }
    [[nodiscard]] Graph graph_of(Index stage) const;
    /// The value that a stage hands on: [rows, tokens, width].
    [[nodiscard]] const Value& states_of(Index stage) const { return decoder_.graph[stages()[stage].states]; }
    /// The values that are computed before this stage, and read in it or after it.
    [[nodiscard]] std::map<std::string, Shape> carried_into(Index stage) const;

    /// A window that holds every token of the batch.
    [[nodiscard]] std::span<const std::int32_t> own_window() const { return own_window_; }
    /// The ids, as rows of that window, or the positions.
    [[nodiscard]] std::span<const std::int32_t> input(const std::string& port) const { return inputs_.at(port); }

private:
    [[nodiscard]] Index first_node(Index stage) const { return stage == 0 ? 0 : stages()[stage - 1].end; }

    bool shows_inputs_;
    StagedDecoder decoder_;
    std::vector<std::int32_t> own_window_;
    std::map<std::string, std::vector<std::int32_t>> inputs_;
};

/// Some tokens that depend on the seed alone.
std::vector<std::int32_t> random_tokens(const DecoderConfig& config, Index most, Index seed);

/// Runs a model a stage at a time. It holds weights only while a stage runs, and in between just what later stages
/// read: the hidden states, RoPE's tables, and any shared keys and values or per-layer inputs.
class StreamedModel {
public:
    /// Plans every stage. The model's weights must be bound before one runs.
    StreamedModel(const Model& model, const StagedBatch& batch, std::unique_ptr<Device> device, CompileOptions options,
                  Index seed);

    [[nodiscard]] const Device& device() const { return *device_; }
    [[nodiscard]] const std::vector<PlanPtr>& plans() const { return plans_; }

    /// Loads a stage's weights, with the vocabulary's rows for the tokens of `window`, and runs it. Stages run in
    /// order, but the last may run again. Returns its states, which the caller may change for the next stage to read.
    /// Weights that are among `variant` are held as that says, for this run.
    std::vector<float>& run(Index stage, std::span<const std::int32_t> window, Monitor& monitor,
                            const Frozen& variant = {});

    using Carried = std::map<std::string, std::vector<float>>; ///< By name.
    /// Putting back an earlier copy lets the stages go on from there again.
    [[nodiscard]] Carried& carried() { return carried_; }

private:
    void write_inputs(Executable& executable) const;

    const Model* model_;
    const StagedBatch* batch_;
    std::unique_ptr<Device> device_;
    CompileOptions options_;
    Index seed_;
    std::vector<PlanPtr> plans_;
    Carried carried_;
};

} // namespace vernier
