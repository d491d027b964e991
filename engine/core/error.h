#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace vernier {

/// The one exception that a user can cause. Its message names the file or module, and the values at fault.
class Error : public std::runtime_error {
public:
    enum class Kind : std::uint8_t {
        BadInput, ///< The request or a file is wrong.
        Unmet,    ///< The request is sound, but cannot be met here.
        Stopped,  ///< The user asked the job to stop.
    };

    Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

    [[nodiscard]] Kind kind() const { return kind_; }

    /// The same error, with the place where it happened in front.
    [[nodiscard]] Error at(std::string_view place) const { return {kind_, fmt::format("{}: {}", place, what())}; }

private:
    Kind kind_;
};

template <class... Args>
[[nodiscard]] Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
    return {Error::Kind::BadInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error unmet(fmt::format_string<Args...> format, Args&&... args) {
    return {Error::Kind::Unmet, fmt::format(format, std::forward<Args>(args)...)};
}

[[nodiscard]] inline Error stopped() {
    return {Error::Kind::Stopped, "stopped on request"};
}

/// Reports a fault of Vernier's own. It throws std::logic_error, so that a window survives it.
[[noreturn]] void internal_fault(std::string_view what, std::source_location where = std::source_location::current());

/// Asserts an internal invariant, in every build type.
inline void ensure(bool holds, std::string_view invariant,
                   std::source_location where = std::source_location::current()) {
    if (!holds) {
        internal_fault(invariant, where);
    }
}

} // namespace vernier
