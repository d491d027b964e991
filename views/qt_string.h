#pragma once

#include <QString>

#include <string_view>

namespace vernier::views {

/// The engine's text is UTF-8.
inline QString qt(std::string_view text) {
    return QString::fromUtf8(QByteArrayView(text));
}

} // namespace vernier::views
