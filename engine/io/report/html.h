#pragma once

#include "engine/io/report/document.h"

namespace vernier::report {

/// How each page starts, by which a later one knows what it may replace.
inline constexpr std::string_view html_start = "<!DOCTYPE html>\n<!-- vernier-report -->\n";

/// One page, which has no script and loads nothing.
std::string html_of(const Document& document);

} // namespace vernier::report
