#pragma once

#include <cstdint>
#include <string>

namespace vernier {

/// What a tensor is to the passes and the host, which never read that from its name.
struct Meaning {
    enum Kind : std::uint8_t {
        Plain,
        Data,    ///< An input that arrives in the type it was built with.
        Control, ///< An input that the trainer writes, and no objective.
        // These derive from another tensor.
        Gradient,
        Master,
        Momentum,
        Variance,
        Mask,   ///< Which elements of a 2:4 weight are trained.
        Packed, ///< Its kept values. They have its dtype, by its rule or its pin.
    };

    Kind kind = Plain;
    std::string of;       ///< The name of the tensor that it derives from.
    std::string replaces; ///< The name of the state whose next value it is.
};

/// What follows a tensor's name in the names of those that derive from it. Policies and checkpoints hold these.
namespace suffix {
inline constexpr const char* gradient = ".grad";
inline constexpr const char* gradient_sum = ".grad_sum"; ///< The gradient of the micro-batches so far.
inline constexpr const char* master = ".master";
inline constexpr const char* mask = ".mask";
inline constexpr const char* packed = ".packed";
} // namespace suffix

} // namespace vernier
