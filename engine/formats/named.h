#pragma once

#include <optional>
#include <string>

namespace vernier {

/// Something that is given by name, which is a preset's or a file's, or else in full.
template <class T>
struct Named {
    std::string name;
    std::optional<T> value;

    Named() = default;
    Named(const std::convertible_to<std::string> auto& text) : name(text) {}
    Named(T whole) : value(std::move(whole)) {}

    [[nodiscard]] bool empty() const { return name.empty() && !value; }
    bool operator==(const Named&) const = default;
};

} // namespace vernier
