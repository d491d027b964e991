#pragma once

// The engine speaks English, and names options by their flags. The window does neither.

#include <QString>

#include <string>
#include <vector>

namespace vernier::views {

/// With each phrase that the window knows in the user's language, and each flag that has a field as its label.
QString in_windows_words(std::string_view message);
/// The keys of the flags in a message, in order.
std::vector<std::string> keys_named_in(const QString& message);

} // namespace vernier::views
