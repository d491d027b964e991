#pragma once

#include "engine/io/report/document.h"

namespace vernier::report {

/// How each page starts, by which a later one knows what it may replace.

/// One page, which has no script and loads nothing.
std::string html_of(const Document& document);

} // namespace vernier::report
