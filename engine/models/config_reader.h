#pragma once

#include "engine/formats/json.h"

#include <optional>
#include <variant>

namespace vernier {

/// One value of a model's configuration, as Vernier resolved it.
struct Setting {
    std::string key;
    std::variant<bool, Index, double, std::string> value;
    bool defaulted; ///< The file is silent, so this is the family's default.
};

/// Reads one object of a config.json with its family's defaults, checks each value, and keeps a record of the results.
class ConfigReader {
public:
    ConfigReader(JsonView object, std::vector<Setting>& record) : object_(std::move(object)), record_(&record) {}

    [[nodiscard]] JsonView operator[](std::string_view key) const { return object_[key]; }
    /// A reader of another object, with the same record. There its keys follow `prefix`.
    [[nodiscard]] ConfigReader within(JsonView object, std::string prefix = "") const;

    /// Whether the key is there and null, which often means "none" where its absence means the default.
    [[nodiscard]] bool is_null(std::string_view key) const { return object_[key].exists() && !object_[key]; }

    Index size(std::string_view key, Index fallback, Index least = 1, Index most = largest_size);
    bool flag(std::string_view key, bool fallback);
    std::string text(std::string_view key, const std::string& fallback);
    /// Above 0. Without a fallback, the key is required.
    double positive(std::string_view key, std::optional<double> fallback);
    /// In [0, 1).
    double fraction(std::string_view key, double fallback);

    /// Sizes end up in 32-bit ids and in CBLAS's int arguments.
    static constexpr Index largest_size = Index{1} << 30;

private:
    template <class T>
    T keep(std::string_view key, T value);

    JsonView object_;
    std::vector<Setting>* record_;
    std::string prefix_;
};

} // namespace vernier
