#pragma once

#include "engine/formats/report/document.h"

namespace vernier::report {

/// One page, which has no script and loads nothing.
std::string html_of(const Document& document);

} // namespace vernier::report
