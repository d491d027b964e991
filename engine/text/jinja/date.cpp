#include "engine/text/jinja/date.h"

#include "engine/core/error.h"
#include "engine/core/strings.h"

#include <array>
#include <clocale>
#include <ctime>

namespace vernier::jinja {
namespace {

constexpr const char* iso_format = "%Y-%m-%d";

std::string formatted(const std::tm& time, const char* format) {
    static const locale_t english = newlocale(LC_TIME_MASK, "C", locale_t{});
    std::array<char, 1024> text{};
    return {text.data(), strftime_l(text.data(), text.size(), format, &time, english)};
}

} // namespace

std::string today() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    return formatted(local, iso_format);
}

std::string format_date(const std::string& date, const std::string& format) {
    std::tm day{};
    strptime(date.c_str(), iso_format, &day);
    timegm(&day); // It gives the weekday, and moves a day that the month lacks into the next.
    if (formatted(day, iso_format) != date) {
        throw bad_input("expected a date like 2025-03-31, found '{}'", excerpt(date));
    }
    return formatted(day, format.c_str());
}

} // namespace vernier::jinja
