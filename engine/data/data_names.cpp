#include "engine/data/data_names.h"

#include "engine/formats/json.h"

#include <nlohmann/json.hpp>

namespace vernier {

std::vector<std::string> data_names(const std::string& option) {
    if (option.starts_with('[') && Json::accept(option)) {
        if (const Json list = Json::parse(option); !list.empty() && std::ranges::all_of(list, &Json::is_string)) {
            return list;
        }
    }
    return option.empty() ? std::vector<std::string>{} : std::vector{option};
}

std::string data_option(const std::vector<std::string>& names) {
    return names.size() > 1 ? to_text(Json(names)) : names.empty() ? "" : names.front();
}

std::string with_each_path(const std::string& option, const std::function<std::string(const std::string&)>& change) {
    std::vector<std::string> names = data_names(option);
    for (std::string& name : names) {
        name = name.starts_with("hf://") ? name : change(name);
    }
    return data_option(names);
}

} // namespace vernier
