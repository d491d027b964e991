#pragma once

/// What follows a tensor's name in the names of the tensors that derive from it.
namespace vernier::suffix {

inline constexpr const char* gradient = ".grad";
inline constexpr const char* gradient_sum = ".grad_sum"; ///< The gradient of the passes so far.
inline constexpr const char* master = ".master";
inline constexpr const char* mask = ".mask";     ///< Which elements of a 2:4 weight are trained.
inline constexpr const char* packed = ".packed"; ///< Its kept values. They have its dtype, by its rule or its pin.

} // namespace vernier::suffix
