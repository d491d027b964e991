#pragma once

#include "engine/hub/hub_repository.h"

namespace vernier {

/// The files of a model or an adapter: in a folder, or on the hub, from where they are downloaded as they are asked
/// for.
class Repository {
public:
    /// A file stands for its folder. Throws an Error if `name` is neither a path that exists nor a possible hub name.
    Repository(std::string name, Monitor& monitor);

    /// A path made absolute, or the hub name.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_on_hub() const { return hub_.has_value(); }

    /// If it is here without a download.
    [[nodiscard]] std::optional<fs::path> at_hand(const std::string& file) const;
    [[nodiscard]] std::optional<fs::path> fetch(const std::string& file);
    /// See HubRepository's.
    [[nodiscard]] std::optional<Error> doubt_about(const std::string& file) const;
    /// Throws an Error, which ends with `advice`, if there is no such file.
    [[nodiscard]] fs::path require(const std::string& file, std::string_view advice = "");

private:
    std::string name_;
    std::optional<HubRepository> hub_;
    fs::path folder_;
};

} // namespace vernier
