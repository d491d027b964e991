#pragma once

#include "engine/formats/json.h"
#include "engine/nn/network/network.h"

namespace vernier::network {

inline constexpr std::string_view graph_format = "vernier-graph";
inline constexpr Index graph_version = 1;

/// Whether a model's config is a graph file, and not that of a Hugging Face model.
bool is_graph(const JsonView& root);
/// Throws an Error that names the file and the place.
Network read_graph(const JsonView& root);
std::string graph_text(const Network& network);

} // namespace vernier::network
