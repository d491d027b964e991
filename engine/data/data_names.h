#pragma once

#include <functional>
#include <string>
#include <vector>

namespace vernier {

// An option that names data holds one name, or several as a JSON array.

inline constexpr std::string_view hub_data_prefix = "hf://datasets/";

std::vector<std::string> data_names(const std::string& option);
std::string data_option(const std::vector<std::string>& names);
/// With each path changed. A name on the hub stays as it is.
std::string with_each_path(const std::string& option, const std::function<std::string(const std::string&)>& change);

} // namespace vernier
