#include "engine/io/jinja/fixed_date.h"

#include "engine/core/error.h"
#include "engine/io/jinja/allowance.h"
#include "engine/io/tokenizer/characters.h"

#include <map>

namespace vernier::jinja {

std::string format_fixed_date(std::string_view format) {
    // The C library's strftime would follow the locale.
    static const std::map<std::string_view, std::string_view> fields{
        {"Y", "2024"}, {"y", "24"}, {"m", "07"},     {"-m", "7"},  {"B", "July"},     {"b", "Jul"},        {"d", "26"},
        {"-d", "26"},  {"e", "26"}, {"A", "Friday"}, {"a", "Fri"}, {"j", "208"},      {"F", "2024-07-26"}, {"H", "00"},
        {"I", "12"},   {"p", "AM"}, {"M", "00"},     {"S", "00"},  {"T", "00:00:00"}, {"%", "%"}};
    spend(Allowance::step * std::ssize(format));
    std::string text;
    for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
        text += format.substr(0, at);
        format.remove_prefix(at + 1);
        const std::size_t flags = format.starts_with('-') ? 1 : 0;
        const std::string_view field = format.substr(0, flags + first_character(format.substr(flags)).size());
        if (!fields.contains(field)) {
            throw bad_input("the date's field '%{}' is not supported", field);
        }
        text += fields.at(field);
        format.remove_prefix(field.size());
    }
    return text.append(format);
}

} // namespace vernier::jinja
