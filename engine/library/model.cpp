#include "engine/library/options.h"
#include "engine/models/export.h"
#include "engine/models/open_model.h"
#include "engine/nn/network/lowering.h"
#include "engine/nn/network/net_data.h"
#include "engine/tools/evaluate.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"
#include "engine/train/trainer.h"

#include <algorithm>
#include <cmath>

namespace vernier::nn {
namespace {

/// Its schedule, its data and its folder are the caller's business.
RunOptions options_for(const std::string& path, const Options& options) {
    RunOptions settings =
        run_options(options, {"device",    "threads",      "isa",        "gemm",    "streams", "tuning",
                              "seed",      "batch",        "accumulate", "policy",  "budget",  "check_memory",
                              "optimizer", "weight_decay", "beta1",      "beta2",   "epsilon", "momentum",
                              "nesterov",  "clip",         "loss_scale", "dropout", "freeze",  "frozen_dtype"});
    settings.model = path;
    return settings;
}

std::vector<Purpose> purposes_of(const network::Network& network) {
    std::vector<Purpose> purposes;
    if (network.loss()) {
        purposes = {Purpose::Train, Purpose::Evaluate};
    }
    if (!network.outputs().empty() || purposes.empty()) {
        purposes.push_back(Purpose::Predict);
    }
    return purposes;
}

const network::ShapedNetwork& required_network(const Workload& workload) {
    const network::ShapedNetwork* shaped = network_of(*workload.model);
    if (shaped == nullptr) {
        throw bad_input("{}: this is a language model, and no graph file", workload.config.recorded.model);
    }
    return *shaped;
}

Array array_of(const BlockSource& source, const Shape& shape) {
    std::vector<double> values(shape.elements());
    source(0, DType::F64, std::as_writable_bytes(std::span(values)));
    return {shape.extents(), values};
}

} // namespace

class Model::Session {
public:
    Session(const std::string& path, const Options& options)
        : workload_(open_workload(options_for(path, options), monitor_)),
          shaped_(&required_network(workload_)),
          purposes_(purposes_of(shaped_->network)),
          loaded_(workload_, prepare(workload_, purposes_, monitor_), monitor_) {}

    Arrays predict(const Arrays& inputs) {
        const Dataset data = dataset(inputs, Purpose::Predict);
        LoadedPlan& executable = plan_for(Purpose::Predict);
        Feeder feeder(executable);
        std::map<std::string, std::vector<double>> found;
        const std::vector<Row> rows = data.rows();
        for (const MicroBatch& batch : micro_batches_of(rows, executable.shape())) {
            feeder.feed(batch);
            executable.run();
            for (const auto& [name, step] : shaped_->network.outputs()) {
                const std::vector<double> values =
                    read_doubles(executable, executable.find(std::string(port::result) + name));
                found[name].insert(found[name].end(), values.begin(), values.end());
            }
        }
        Arrays outputs;
        for (auto& [name, values] : found) {
            outputs[name] = whole_output(name, std::move(values), data.size(), executable.shape().rows);
        }
        return outputs;
    }

    Score evaluate(const Arrays& arrays) {
        const Dataset data = dataset(arrays, Purpose::Evaluate);
        RowList rows(data, all_records(data));
        const Evaluation result = evaluate_rows(plan_for(Purpose::Evaluate), rows, monitor_).value_or(Evaluation{});
        return {result.loss, result.accuracy};
    }

    double step(const Arrays& examples, double learning_rate) {
        if (!std::isfinite(learning_rate) || learning_rate < 0) {
            throw bad_input("a learning rate is at least 0, and this one is {}", learning_rate);
        }
        const Dataset data = dataset(examples, Purpose::Train);
        if (const Index most = workload_.config.batch.step_rows; data.size() > most) {
            throw bad_input("a step takes at most {} examples, and was given {}; raise batch or accumulate", most,
                            data.size());
        }
        Trainer& trainer = trainer_ ? *trainer_ : trainer_.emplace(plan_for(Purpose::Train), workload_.config.seed);
        last_ = trainer.step(last_.step + 1, data.rows(), learning_rate);
        return last_.loss;
    }

    Arrays gradients() {
        if (last_.tokens == 0) {
            throw bad_input("there are no gradients until a step with targets has been taken");
        }
        Executable& training = plan_for(Purpose::Train);
        Arrays all;
        for (const ParameterSpec& spec : workload_.model->parameters()) {
            if (const std::optional<ValueId> id = training.plan().graph.find(spec.name + suffix::gradient)) {
                all[spec.name] = array_of(elements_of(training, *id, 1 / last_.loss_scale), spec.shape);
            }
        }
        return all;
    }

    Arrays weights() {
        Arrays all;
        for (const ParameterSpec& spec : workload_.model->parameters()) {
            all[spec.name] = array_of(current(spec), spec.shape);
        }
        return all;
    }

    void set_weights(const Arrays& given) {
        const Graph& graph = loaded_[0].plan().graph;
        const std::vector<ParameterSpec> specs = workload_.model->parameters();
        for (const auto& [name, array] : given) {
            const auto spec = std::ranges::find(specs, name, &ParameterSpec::name);
            if (spec == specs.end()) {
                throw bad_input("the net has no weight named {}", name);
            }
            if (Shape(array.shape()) != spec->shape || array.type() == Type::I32) {
                throw bad_input("{} needs floats of shape {}, and was given {} of shape {}", name,
                                to_string(spec->shape), array.type() == Type::I32 ? "integers" : "floats",
                                to_string(Shape(array.shape())));
            }
        }
        for (const auto& [name, array] : given) {
            for (const std::string& copy : {name, name + suffix::master}) {
                if (const std::optional<ValueId> id = graph.find(copy)) {
                    write_doubles(loaded_[0], *id, array.values());
                }
            }
        }
    }

    void save(const std::string& folder) {
        if (path_exists(folder)) {
            throw bad_input("{}: this exists, and saving replaces nothing; choose another folder", folder);
        }
        export_model(*workload_.model, std::bind_front(&Session::current, this), absolute_path(folder),
                     {.shard_bytes = workload_.config.recorded.shard_size}, monitor_);
    }

private:
    /// Throws an Error if the net lacks what the purpose needs.
    [[nodiscard]] Dataset dataset(const Arrays& arrays, Purpose purpose) const {
        return Dataset(std::make_shared<const Examples>(network::schema_of(*shaped_, purpose), stored(arrays)));
    }

    LoadedPlan& plan_for(Purpose purpose) { return loaded_[std::ranges::find(purposes_, purpose) - purposes_.begin()]; }

    BlockSource current(const ParameterSpec& spec) {
        Executable& first = loaded_[0];
        return elements_of(first, first.plan().graph.find(spec.name + suffix::master).value_or(first.find(spec.name)));
    }

    /// `values` are those of each batch, one after the other.
    [[nodiscard]] Array whole_output(const std::string& name, std::vector<double> values, Index examples,
                                     Index batch) const {
        const network::Form& form = shaped_->forms[shaped_->network.outputs().at(name)];
        if (!form.is_per_example() && examples != batch) {
            throw bad_input("the output {} has the shape '{}', which is not one result for each example, so it takes "
                            "exactly a batch of {}",
                            name, form.text(), batch);
        }
        const Shape shape = form.shape(examples);
        values.resize(shape.elements());
        return {shape.extents(), values, form.classes > 0 ? Type::I32 : Type::F32};
    }

    Warnings monitor_;
    Workload workload_;
    const network::ShapedNetwork* shaped_;
    std::vector<Purpose> purposes_;
    LoadedModel loaded_;
    std::optional<Trainer> trainer_;
    StepEvent last_;
};

Model::Model(const Net& net, const Options& options) {
    const TemporaryFolder folder;
    net.save(folder.path() / graph_file);
    session_ = std::make_unique<Session>(folder.path() / graph_file, options);
}

Model::Model(const std::string& path, const Options& options) : session_(std::make_unique<Session>(path, options)) {}

Model::~Model() = default;
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;

Arrays Model::predict(const Arrays& inputs) {
    return session_->predict(inputs);
}

Score Model::evaluate(const Arrays& data) {
    return session_->evaluate(data);
}

double Model::step(const Arrays& examples, double learning_rate) {
    return session_->step(examples, learning_rate);
}

Arrays Model::gradients() {
    return session_->gradients();
}

Arrays Model::weights() {
    return session_->weights();
}

void Model::set_weights(const Arrays& weights) {
    session_->set_weights(weights);
}

void Model::save(const std::string& folder) {
    session_->save(folder);
}

} // namespace vernier::nn
