#include "engine/formats/yaml.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <yaml-cpp/yaml.h>

namespace vernier {
namespace {

Json yaml_scalar(const YAML::Node& node) {
    const std::string& text = node.Scalar();
    const std::string word = text == "True" || text == "False" ? lowercase(text) : text;
    const bool is_plain = node.Tag() == "?";
    return is_plain && Json::accept(word) ? Json::parse(word) : Json(text);
}

/// An alias can stand for its own parent, or for a great many values.
Json from_yaml(const YAML::Node& node, Index depth, Index& values) {
    if (depth > limits::json_depth || ++values > limits::yaml_values) {
        throw YAML::Exception(node.Mark(), "the document is too deep or too large");
    }
    if (!node.IsMap() && !node.IsSequence()) {
        return node.IsScalar() ? yaml_scalar(node) : Json();
    }
    Json result = node.IsMap() ? Json::object() : Json::array();
    for (const auto& entry : node) {
        if (node.IsSequence()) {
            result.push_back(from_yaml(entry, depth + 1, values));
        } else if (!result.emplace(entry.first.Scalar(), from_yaml(entry.second, depth + 1, values)).second) {
            throw YAML::Exception(entry.first.Mark(),
                                  fmt::format("the key '{}' is given twice", excerpt(entry.first.Scalar())));
        }
    }
    return result;
}

} // namespace

JsonDocument parse_yaml(const std::string& text, const std::string& source) {
    try {
        std::vector<YAML::Node> documents;
        std::ranges::remove_copy_if(YAML::LoadAll(text), std::back_inserter(documents), &YAML::Node::IsNull);
        if (documents.size() > 1) {
            throw YAML::Exception(documents[1].Mark(), "a second document begins here");
        }
        Index values = 0;
        return JsonDocument::of(documents.empty() ? Json::object() : from_yaml(documents[0], 0, values), source);
    } catch (const YAML::Exception& fault) {
        throw bad_input("{}: line {}, column {}: {}", source, fault.mark.line + 1, fault.mark.column + 1, fault.msg);
    }
}

} // namespace vernier
