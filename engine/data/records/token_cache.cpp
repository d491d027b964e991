#include "engine/data/records/token_cache.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/data/records/token_file.h"
#include "engine/formats/user_cache.h"

#include <algorithm>

namespace vernier {
namespace {

constexpr std::string_view extension = ".tokens";

fs::path cache_folder() {
    return user_cache_folder() / "tokens";
}

Index cache_limit() {
    const std::string text = environment("VERNIER_CACHE_LIMIT").value_or("16GiB");
    const std::optional<Index> bytes = parse_bytes(text);
    if (!bytes) {
        throw bad_input("VERNIER_CACHE_LIMIT: expected a size like 16GiB, found '{}'", excerpt(text));
    }
    return *bytes;
}

/// Keeps `newest`, and the files that were used last up to the limit. A process that has one mapped is not disturbed.
void evict(const fs::path& newest, Index limit) {
    std::error_code ignored;
    const auto abandoned = fs::file_time_type::clock::now() - std::chrono::hours(24);
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(newest.parent_path(), ignored)) {
        const fs::file_time_type used = entry.last_write_time(ignored);
        if (entry.path().extension() == extension) {
            files.emplace_back(used, entry.path());
        } else if (is_staged(entry.path()) && used < abandoned) {
            fs::remove(entry.path(), ignored);
        }
    }
    std::ranges::sort(files, std::greater{});
    for (const auto& [used, path] : files) {
        limit -= std::max<Index>(0, static_cast<Index>(fs::file_size(path, ignored)));
        if (limit < 0 && path != newest) {
            fs::remove(path, ignored);
        }
    }
}

/// Tells a fault of the place that is written to from one of the data, which no other place would mend.
class CannotStore : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class Action>
auto storing(const Action& action) {
    try {
        return action();
    } catch (const Error& error) {
        throw CannotStore(error.what());
    }
}

Tokenized tokenize_to(const fs::path& path, const Tokenize& tokenize) {
    TokenFileWriter writer = storing([&] {
        make_folders(path.parent_path());
        make_private(path.parent_path());
        return TokenFileWriter(path);
    });
    tokenize([&](const Tokenized& stretch) { storing([&] { writer.add(stretch); }); });
    return storing([&] { return writer.commit(); });
}

Tokenized tokenize_for_this_run(const Tokenize& tokenize, Monitor& monitor) {
    try {
        const TemporaryFolder folder = storing([] { return TemporaryFolder(); });
        return tokenize_to(folder.path() / "tokens", tokenize);
    } catch (const CannotStore& failure) {
        monitor.warn(fmt::format("{}; the tokens are held in memory", failure.what()));
        return tokenize_in_memory(tokenize);
    }
}

} // namespace

Tokenized tokenize_in_memory(const Tokenize& tokenize) {
    Tokenized all;
    tokenize([&](const Tokenized& stretch) {
        all.data.append(stretch.data);
        all.remarks.append(stretch.remarks);
    });
    return all;
}

Tokenized tokenize_once(const std::string& key, const Tokenize& tokenize, Monitor& monitor) {
    const fs::path path = cache_folder() / (key + std::string(extension));
    const Index limit = cache_limit();
    if (path_exists(path)) {
        make_private(path.parent_path());
        if (std::optional<Tokenized> cached = open_token_file(path, monitor)) {
            std::error_code ignored;
            fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
            return std::move(*cached);
        }
        monitor.warn(fmt::format("{}: the cached tokens are damaged, and are made again", path.string()));
    }
    try {
        Tokenized made = tokenize_to(path, tokenize);
        evict(path, limit);
        return made;
    } catch (const CannotStore& failure) {
        monitor.warn(fmt::format("{}; the tokens are not kept for another run; see XDG_CACHE_HOME", failure.what()));
        return tokenize_for_this_run(tokenize, monitor);
    }
}

} // namespace vernier
