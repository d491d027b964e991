#include "engine/data/records/token_cache.h"

#include "engine/core/monitor.h"
#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/json.h"
#include "engine/formats/mapped_file.h"
#include "engine/formats/user_cache.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BadRow, line, place, cause, excerpt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Remarks, bad_rows, first_bad_rows, empty_answers, first_empty_line,
                                                dropped_reasoning, undesirable, ties, truncated, unanswered)

namespace {

constexpr Index checksum_bytes = 64;
constexpr Index copy_bytes = 1 << 18;

struct Sizes {
    Index tokens = 0;
    Index records = 0;
    Index remarks_bytes = 0;
};

template <class T>
std::span<const T> take(std::span<const std::byte>& bytes, Index count) {
    const std::span values(reinterpret_cast<const T*>(bytes.data()), count);
    bytes = bytes.subspan(values.size_bytes());
    return values;
}

void for_each_block(const File& file, Index bytes, const std::function<void(std::span<const std::byte>)>& visit) {
    std::vector<std::byte> block(copy_bytes);
    for (Index offset = 0; offset < bytes; offset += copy_bytes) {
        const std::span part = std::span(block).first(std::min(copy_bytes, bytes - offset));
        file.read_at(offset, part);
        visit(part);
    }
}

bool is_intact(const File& file, Monitor& monitor) {
    const Index hashed = file.size() - checksum_bytes;
    if (hashed < static_cast<Index>(token_file_magic.size() + sizeof(Sizes))) {
        return false;
    }
    const auto text_at = [&](Index offset, std::size_t bytes) {
        std::string text(bytes, '\0');
        file.read_at(offset, std::as_writable_bytes(std::span(text)));
        return text;
    };
    Meter meter(monitor, "check the cache", Progress::Unit::Bytes, hashed);
    Digest hash;
    for_each_block(file, hashed, [&](std::span<const std::byte> block) {
        monitor.throw_if_stopped();
        hash.add(block);
        meter.advance(std::ssize(block));
    });
    return text_at(0, token_file_magic.size()) == token_file_magic && text_at(hashed, checksum_bytes) == hash.finish();
}

Tokenized map_token_file(const fs::path& path) {
    const auto file = std::make_shared<const MappedFile>(path);
    Sizes sizes;
    std::memcpy(&sizes, file->bytes().last(sizeof sizes + checksum_bytes).data(), sizeof sizes);
    std::span<const std::byte> rest = file->bytes().subspan(token_file_magic.size());
    const std::span tokens = take<TokenId>(rest, round_up(sizes.tokens, 2)).first(sizes.tokens);
    const std::span places = take<RecordPlace>(rest, sizes.records);
    const std::span remarks = take<char>(rest, sizes.remarks_bytes);
    return {Dataset(file, tokens, places), Json::parse(remarks.begin(), remarks.end()).get<Remarks>()};
}

} // namespace

TokenFileWriter::TokenFileWriter(const fs::path& path)
    : staged_(path),
      file_(staged_.path(), File::Mode::CreateNew),
      staged_places_(path),
      places_(staged_places_.path(), File::Mode::CreateNew) {
    make_private(staged_.path()); // Tokens give the text back, which others may not be meant to read.
    write(std::as_bytes(std::span(token_file_magic)));
}

void TokenFileWriter::write(std::span<const std::byte> bytes) {
    hash_.add(bytes);
    file_.write(bytes);
}

void TokenFileWriter::add(const Tokenized& stretch) {
    std::vector<RecordPlace> places(stretch.data.places().begin(), stretch.data.places().end());
    for (RecordPlace& place : places) {
        place.first += tokens_;
    }
    places_.write(std::as_bytes(std::span(places)));
    write(std::as_bytes(stretch.data.tokens()));
    tokens_ += std::ssize(stretch.data.tokens());
    remarks_.append(stretch.remarks);
}

Tokenized TokenFileWriter::commit() {
    const std::vector<TokenId> padding(tokens_ % 2); // It aligns the places.
    write(std::as_bytes(std::span(padding)));
    for_each_block(File(places_.path(), File::Mode::Read), places_.size(), [&](auto block) { write(block); });
    Json noted = remarks_;
    for (const char* rare : {"dropped_reasoning", "undesirable", "ties", "truncated", "unanswered"}) {
        if (noted[rare] == 0) {
            noted.erase(rare);
        }
    }
    const std::string remarks = to_text(noted);
    write(std::as_bytes(std::span(remarks)));
    const Sizes sizes{tokens_, places_.size() / static_cast<Index>(sizeof(RecordPlace)), std::ssize(remarks)};
    write(std::as_bytes(std::span(&sizes, 1)));
    file_.write(hash_.finish()); // With this, a file that a power cut has damaged is found, so it needs no sync.

    // Once it has its name, another process may evict it.
    Tokenized written = map_token_file(staged_.path());
    staged_.commit();
    return written;
}

std::optional<Tokenized> open_token_file(const fs::path& path, Monitor& monitor) {
    try {
        return is_intact(File(path, File::Mode::Read), monitor) ? std::optional(map_token_file(path)) : std::nullopt;
    } catch (const Error&) {
        monitor.throw_if_stopped();
        return std::nullopt;
    }
}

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
