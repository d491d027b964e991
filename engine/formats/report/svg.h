#pragma once

#include "engine/formats/report/document.h"

namespace vernier::report {

/// One <svg> element, which is also a file of its own. It keeps to SVG Tiny, which is what Qt draws.
std::string svg_of(const Plot& plot);

} // namespace vernier::report
