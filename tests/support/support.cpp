#include "tests/support/support.h"

namespace vernier::testing {

fs::path fixture(const std::string& name) {
    return fs::path(VERNIER_FIXTURES) / name;
}

QString error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "no error";
}

} // namespace vernier::testing
