#include "engine/formats/parquet.h"

#include "engine/core/platform.h"
#include "engine/formats/parquet/module.h"

#include <memory>

#include <dlfcn.h>

namespace vernier {

BlockReader parquet_as_jsonl(const fs::path& path) {
    const fs::path module = fs::path(own_program()).parent_path().parent_path() / "lib/vernier/parquet.so";
    void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* open = library != nullptr ? dlsym(library, "vernier_open_parquet") : nullptr;
    if (open == nullptr) {
        throw unmet("{}: this is Parquet, and the module that reads it cannot be loaded: {}; build Vernier with Arrow, "
                    "or save the file as JSONL",
                    path.string(), dlerror());
    }
    return [path, open, rows = std::shared_ptr<ParquetRows>()]() mutable -> StreamBlock {
        try {
            if (!rows) {
                rows.reset(reinterpret_cast<decltype(&vernier_open_parquet)>(open)(path.c_str()));
            }
            return {rows->next(), rows->share_read()};
        } catch (const std::exception& failure) {
            throw bad_input("{}: the Parquet file cannot be read: {}", path.string(), failure.what());
        }
    };
}

} // namespace vernier
