#include "app/cli/commands.h"
#include "engine/core/units.h"
#include "engine/formats/text.h"
#include "engine/models/model.h"
#include "engine/models/open_model.h"
#include "engine/nn/network/printing.h"
#include "engine/text/chat/tokenizer_files.h"
#include "engine/text/tokenizer/tokenizer.h"

#include <nlohmann/json.hpp>

namespace vernier::cli {
namespace {

/// How many tensors have each.
std::map<std::string, Index> stored_types(const Model& model) {
    std::map<std::string, Index> counts;
    for (const auto& [name, tensor] : model.weights()) {
        ++counts[tensor.dtype_name];
    }
    return counts;
}

std::string describe_weights(Model& model) {
    if (!model.files().has_weights_at_hand()) {
        return model.files().is_lone_config() ? "random, from --seed"
                                              : "no safetensors weights are on this machine to check";
    }
    model.bind_weights();
    std::string text = fmt::format("{} tensors, which match the configuration", model.weights().size());
    if (model.files().gguf() != nullptr) {
        for (const auto& [type, count] : stored_types(model)) {
            text += fmt::format("{} {} in {}", text.ends_with("configuration") ? ":" : ",", count, type);
        }
    }
    return text;
}

Report report_on_network(const Model& model, const std::string& heading, bool as_dot) {
    const network::ShapedNetwork& shaped = *network_of(model);
    Json shapes;
    for (Index step = 0; step < std::ssize(shaped.forms); ++step) {
        shapes[shaped.network[step].name] = shaped.forms[step].text();
    }
    Json object{{"family", model.kind()},
                {"parameters", model.parameter_count()},
                {"config", model.config_json().raw()},
                {"shapes", shapes}};
    if (as_dot) {
        object["dot"] = network::to_dot(shaped);
    }
    return {object, as_dot ? network::to_dot(shaped) : heading + network::to_text(shaped)};
}

} // namespace

Report inspect_command(const Arguments& arguments, Monitor& monitor) {
    const std::unique_ptr<Model> opened = open_model(arguments.options.model, monitor);
    Model& model = *opened;
    const std::string weights = describe_weights(model);
    std::string text = fmt::format("family      {}\nparameters  {}\nweights     {}\n\n", model.kind(),
                                   format_count(model.parameter_count()), weights);
    if (network_of(model) != nullptr) {
        return report_on_network(model, text, arguments.print_dot);
    }
    if (arguments.print_dot) {
        throw bad_input("--dot applies only to a graph file; the workbench draws any model, and exports that as SVG");
    }
    Json config;
    Json defaulted = Json::array();
    for (const Setting& setting : language_model(model).settings()) {
        std::visit([&](const auto& value) { config[setting.key] = value; }, setting.value);
        text += fmt::format("{:<34} {}{}\n", setting.key, to_text(config[setting.key]),
                            setting.defaulted ? "  (default)" : "");
        if (setting.defaulted) {
            defaulted.push_back(setting.key);
        }
    }
    return {{{"family", model.kind()},
             {"parameters", model.parameter_count()},
             {"config", config},
             {"defaulted", defaulted},
             {"stored_types", stored_types(model)}},
            text};
}

Report tokenize_command(const Arguments& arguments, Monitor& monitor) {
    if (!arguments.text && arguments.text_file.empty()) {
        throw bad_input("tokenize needs --text or --file");
    }
    const std::string input = arguments.text ? *arguments.text : read_text(arguments.text_file, 2048 * mebibyte);
    ModelFiles files(arguments.options.model, monitor);
    const Tokenizer tokenizer(TokenizerFile(files).json.root(), monitor);
    const std::vector<TokenId> ids = tokenizer.encode(input, monitor);
    std::string text;
    if (!arguments.json) {
        for (const TokenId id : ids) {
            text += fmt::format("{}\t{}\n", id, to_text(tokenizer.spelling(id)));
        }
    }
    return {{{"ids", ids}}, text};
}

} // namespace vernier::cli
