#pragma once

#include "engine/formats/files.h"

#include <QTest>

#include <functional>

namespace vernier::testing {

fs::path fixture(const std::string& name);

/// The message of the exception that `action` throws, or "no error".
QString error_of(const std::function<void()>& action);

} // namespace vernier::testing

/// Checks that a statement throws, with `words` in its message.
#define VERIFY_ERROR(words, ...)                                                                                       \
    do {                                                                                                               \
        const QString message = vernier::testing::error_of([&] { (void)(__VA_ARGS__); });                              \
        QVERIFY2(message.contains(words), qPrintable(message));                                                        \
    } while (false)
