#include "engine/results/failure.h"

#include "engine/formats/files.h"

#include <new>

namespace vernier {

Failure explain(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception)) {
        return {error->what(), error->kind() == Error::Kind::BadInput ? 2 : 3, error->kind() == Error::Kind::Stopped};
    }
    if (const auto* error = dynamic_cast<const fs::filesystem_error*>(&exception)) {
        return explain(file_error(error->path1(), "use", error->code().value()));
    }
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
        return {"out of memory", 3};
    }
    return {fmt::format("internal fault, please report it: {}", exception.what()), 1};
}

} // namespace vernier
