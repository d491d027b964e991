#pragma once

#include "engine/io/files.h"

#include <QTest>

#include <functional>

namespace vernier::testing {

inline fs::path fixture(const std::string& name) {
    return fs::path(VERNIER_FIXTURES) / name;
}

/// The message of the exception that `action` throws, or "no error".
inline QString error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "no error";
}

} // namespace vernier::testing

/// Checks that a statement throws, with `words` in its message.
#define VERIFY_ERROR(words, ...)                                                                                       \
    do {                                                                                                               \
        const QString message = vernier::testing::error_of([&] { (void)(__VA_ARGS__); });                              \
        QVERIFY2(message.contains(words), qPrintable(message));                                                        \
    } while (false)
