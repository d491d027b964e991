#pragma once

// Running a model. Every mistake throws a std::runtime_error.

#include <optional>

#include <vernier/array.h>
#include <vernier/net.h>

namespace vernier::nn {

/// The command line's options, named as in a config file: {{"batch", "64"}, {"weight_decay", "0"}}.
using Options = std::map<std::string, std::string>;

/// All measured.
struct Trained {
    Size steps = 0;
    std::optional<double> loss; ///< Of the last step.
    std::optional<double> validation_loss;
    std::string model; ///< The folder that it was saved in.
};

/// Does what `vernier train` does, into the new folder `run`. The graph and the data are saved there too, so the run
/// can be resumed, compared and opened in the workbench. `data` has an array for each input.
Trained train(const Net& net, const Arrays& data, const std::string& run, const Options& options = {});

/// Measured.
struct Score {
    double loss = 0;
    std::optional<double> accuracy; ///< Under a cross-entropy: the share of examples with every label right.
};

/// A net with its weights on a device, for a program that takes its own steps. Its arrays have an example at each place
/// of their first axis.
class Model {
public:
    /// With random weights.
    explicit Model(const Net& net, const Options& options = {});
    /// From a graph file, a saved model or a run.
    explicit Model(const std::string& path, const Options& options = {});
    ~Model();
    Model(Model&& other) noexcept;
    Model& operator=(Model&& other) noexcept;

    /// Each of the net's outputs, for any number of examples.
    [[nodiscard]] Arrays predict(const Arrays& inputs);
    [[nodiscard]] Score evaluate(const Arrays& data);
    /// One update from at most batch x accumulate examples. Returns their mean loss, before it.
    double step(const Arrays& examples, double learning_rate);
    /// Those of the last step, before clipping, by their parameters' names.
    [[nodiscard]] Arrays gradients();

    /// The parameters and the states, as fp32.
    [[nodiscard]] Arrays weights();
    /// Any of them. If one has another name or shape, or holds integers, none changes.
    void set_weights(const Arrays& weights);
    /// Writes a new folder, which every command takes as MODEL.
    void save(const std::string& folder);

private:
    class Session;
    std::unique_ptr<Session> session_;
};

} // namespace vernier::nn
