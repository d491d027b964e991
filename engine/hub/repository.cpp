#include "engine/hub/repository.h"

namespace vernier {

Repository::Repository(std::string name, Monitor& monitor) : name_(std::move(name)) {
    const fs::path path = name_;
    if (path_exists(path)) {
        name_ = absolute_path(path);
        folder_ = is_folder(path) ? path : path.parent_path();
    } else if (is_hub_name(name_) && path.extension() != ".json") {
        hub_.emplace(name_, monitor);
    } else {
        throw bad_input("{}: no such folder or file, and it is not the name of a hub model", name_);
    }
}

std::optional<fs::path> Repository::at_hand(const std::string& file) const {
    if (hub_) {
        return hub_->cached(file);
    }
    return path_exists(folder_ / file) ? std::optional(folder_ / file) : std::nullopt;
}

std::optional<fs::path> Repository::fetch(const std::string& file) {
    return hub_ ? hub_->fetch(file) : at_hand(file);
}

std::optional<Error> Repository::doubt_about(const std::string& file) const {
    return hub_ ? hub_->doubt_about(file) : std::nullopt;
}

fs::path Repository::require(const std::string& file, std::string_view advice) {
    if (const std::optional<fs::path> path = fetch(file)) {
        return *path;
    }
    if (const std::optional<Error> doubt = doubt_about(file)) {
        throw Error(*doubt);
    }
    if (hub_) {
        throw bad_input("{}: {}{}", name_, hub_->explain_absence(file), advice);
    }
    throw bad_input("{}: the file is missing{}", (folder_ / file).string(), advice);
}

} // namespace vernier
