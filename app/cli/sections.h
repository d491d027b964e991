#pragma once

#include "engine/formats/report/document.h"

namespace vernier::cli {

/// Its paragraphs and tables for a terminal. A column that is empty throughout is left out.
std::string text_of(const report::Section& section);

} // namespace vernier::cli
