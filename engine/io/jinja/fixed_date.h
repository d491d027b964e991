#pragma once

#include <string>
#include <string_view>

namespace vernier::jinja {

/// strftime, in English, of the midnight that began 26 July 2024. With the real date, data would change from one day to
/// the next. This is the one that Llama 3's templates fall back on.
std::string format_fixed_date(std::string_view format);

} // namespace vernier::jinja
