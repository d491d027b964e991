#include "engine/hub/hub_repository.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/gguf.h"
#include "engine/formats/json.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/formats/user_cache.h"
#include "engine/hub/download.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace vernier {
namespace {

/// What comes from a user or a server becomes part of a path only if it passes this.
bool is_plain_word(std::string_view text) {
    const auto plain = [](unsigned char c) {
        return (c < 128 && std::isalnum(c) != 0) || c == '-' || c == '_' || c == '.';
    };
    return !text.empty() && text.size() <= 96 && text.front() != '.' && text.front() != '-' &&
           std::ranges::all_of(text, plain);
}

/// A file may lie in a folder of the model's.
bool stays_inside(const fs::path& file) {
    return !file.empty() && file.is_relative() && file.native().find('\0') == std::string::npos &&
           std::ranges::none_of(file, [](const fs::path& part) { return part.empty() || part == "." || part == ".."; });
}

std::optional<fs::path> path_from(const char* variable) {
    const std::optional<std::string> value = environment(variable);
    if (value && value->starts_with("~/")) {
        return environment("HOME").value_or("") + value->substr(1);
    }
    return value;
}

fs::path home_folder() {
    const fs::path user_cache = path_from("XDG_CACHE_HOME").value_or(path_from("HOME").value_or(".") / ".cache");
    return path_from("HF_HOME").value_or(user_cache / "huggingface");
}

fs::path cache_folder() {
    return path_from("HF_HUB_CACHE").value_or(path_from("HUGGINGFACE_HUB_CACHE").value_or(home_folder() / "hub"));
}

std::string first_line(std::string_view text) {
    const std::string whole = trimmed(text);
    return trimmed(whole.substr(0, whole.find_first_of("\r\n")));
}

std::string first_line_of(const fs::path& file) {
    return path_exists(file) ? first_line(read_file(file, mebibyte)) : "";
}

bool is_set(const char* variable) {
    const std::string value = lowercase(environment(variable).value_or(""));
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

/// One line, since a second would be sent as a header of its own.
std::string find_token() {
    if (is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
        return "";
    }
    for (const char* variable : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
        if (const std::optional<std::string> token = environment(variable)) {
            return first_line(*token);
        }
    }
    return first_line_of(path_from("HF_TOKEN_PATH").value_or(home_folder() / "token"));
}

/// Weights are read in pieces, and a shard may have any name.
bool is_read_whole(const fs::path& file) {
    const fs::path extension = file.extension();
    return extension == ".json" || extension == ".jinja" || extension == ".txt" || extension == ".model";
}

/// Empty unless the user forbids requests.
std::string why_offline() {
    const char* variable = environment("HF_HUB_OFFLINE") ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
    return is_set(variable) ? fmt::format("{} is set", variable) : "";
}

std::string_view section_of(HubRepository::Kind kind) {
    return kind == HubRepository::Kind::Model ? "models" : "datasets";
}

std::string folder_name(std::string name, HubRepository::Kind kind = HubRepository::Kind::Model) {
    if (const std::size_t slash = name.find('/'); slash != std::string::npos) {
        name.replace(slash, 1, "--");
    }
    return fmt::format("{}--{}", section_of(kind), name);
}

/// Large files sit behind a redirect, whose own ETag and length are not theirs.
std::string linked_or(const HttpResponse& response, const std::string& linked, const std::string& plain) {
    return response.headers.contains(linked) ? response.header(linked) : response.header(plain);
}

RemoteFile remote_file(const HttpResponse& response, std::string name, std::string url) {
    const std::string tag = linked_or(response, "x-linked-etag", "etag");
    const std::string etag = trimmed(tag.starts_with("W/") ? tag.substr(2) : tag, "\"");
    const std::optional<Index> size = parse_bytes(linked_or(response, "x-linked-size", "content-length"));
    if (!is_plain_word(etag) || !size || !is_plain_word(response.header("x-repo-commit"))) {
        throw unmet("{}: the server gave no usable commit, ETag and size; is HF_ENDPOINT a Hugging Face hub?", name);
    }
    return {std::move(name), std::move(url), etag, *size};
}

/// The link is relative, so that the cache can be moved.
void link_to_blob(const fs::path& path, const fs::path& blob) {
    make_folders(path.parent_path());
    Staged link(path);
    std::error_code error;
    fs::create_symlink(blob.lexically_relative(path.parent_path()), link.path(), error);
    if (error) {
        throw file_error(path, "create", error.value());
    }
    link.commit();
}

/// The shortest name, of a whole file or a first part, that ends with the tag. A vision tower's file has tags too.
std::optional<std::string> tagged(const std::vector<std::string>& files, const std::string& tag) {
    std::optional<std::string> best;
    for (const std::string& file : files) {
        const std::vector<std::string> parts = gguf_parts(file);
        const std::string name = "/" + lowercase(file);
        const std::string ending =
            lowercase(tag) + (parts.size() > 1 ? fmt::format("-00001-of-{:05}.gguf", parts.size()) : ".gguf");
        const bool has_tag = name.ends_with("/" + lowercase(tag)) ||
                             (name.ends_with(ending) &&
                              std::isalnum(static_cast<unsigned char>(name[name.size() - ending.size() - 1])) == 0);
        if (has_tag && name.ends_with(".gguf") && name.find("mmproj") == std::string::npos &&
            (!best || file.size() < best->size())) {
            best = file;
        }
    }
    return best;
}

} // namespace

bool is_hub_name(std::string_view name) {
    const std::size_t slash = name.find('/');
    return is_plain_word(name.substr(0, slash)) &&
           (slash == std::string_view::npos || is_plain_word(name.substr(slash + 1)));
}

std::map<std::string, fs::path> cached_hub_models() {
    const std::string prefix = folder_name("");
    std::map<std::string, fs::path> models;
    for (const fs::path& folder : list_folder(cache_folder())) {
        std::string name = folder.filename();
        const std::string commit = name.starts_with(prefix) ? first_line_of(folder / "refs" / "main") : "";
        if (!is_plain_word(commit) || !is_folder(folder / "snapshots" / commit)) {
            continue;
        }
        name.erase(0, prefix.size());
        if (const std::size_t dashes = name.find("--"); dashes != std::string::npos) {
            name.replace(dashes, 2, "/");
        }
        models[name] = folder / "snapshots" / commit;
    }
    return models;
}

HubRepository::HubRepository(std::string name, Monitor& monitor, Kind kind)
    : kind_(kind),
      name_(std::move(name)),
      monitor_(&monitor),
      client_(find_token(), monitor),
      endpoint_(trimmed(environment("HF_ENDPOINT").value_or("https://huggingface.co"), "/ ")),
      why_offline_(why_offline()),
      folder_(cache_folder() / folder_name(name_, kind)),
      commit_(first_line_of(folder_ / "refs" / "main")) {
    if (!is_plain_word(commit_)) {
        commit_.clear();
    }
}

std::optional<fs::path> HubRepository::cached(const std::string& file) const {
    if (!stays_inside(file)) {
        throw bad_input("{}: '{}' is not the name of a file in the {}'s folder", name_, excerpt(file), noun());
    }
    const fs::path path = folder_ / "snapshots" / commit_ / file;
    return !commit_.empty() && path_exists(path) ? std::optional(path) : std::nullopt;
}

std::optional<fs::path> HubRepository::fetch(const std::string& file) {
    if (cached(file) || !why_offline_.empty() || is_known_absent(file)) {
        return cached(file);
    }
    std::string url = url_of("main", file);
    HttpResponse response = describe(url);
    if (const std::string head = response.header("x-repo-commit");
        !commit_.empty() && !head.empty() && head != commit_) {
        url = url_of(commit_, file); // The branch has moved on since the other files were cached.
        response = describe(url);
    }
    const std::string code = response.header("x-error-code");
    if (response.status == 404 && (code.empty() || code == "EntryNotFound")) {
        if (!commit_.empty()) {
            make_folders(absence_mark(file).parent_path());
            write_file(absence_mark(file), "");
        }
        return std::nullopt;
    }
    if (response.status == 0 && !response.was_broken_off && !commit_.empty()) {
        why_offline_ = fmt::format("the hub cannot be reached: {}", response.failure);
        is_unreachable_ = true;
        return std::nullopt;
    }
    if (!response.failure.empty() || response.status >= 400) {
        throw refusal(response, file);
    }

    const RemoteFile remote = remote_file(response, fmt::format("{}/{}", name_, file), url);
    if (kind_ == Kind::Model && is_read_whole(file) && remote.size > limits::companion_file) {
        throw bad_input("{}: the file is larger than the limit of {}", remote.name,
                        format_bytes(limits::companion_file));
    }
    const fs::path blob = folder_ / "blobs" / remote.etag;
    download(client_, remote, blob, folder_.parent_path() / ".locks" / folder_.filename() / (remote.etag + ".lock"),
             *monitor_);
    pin(response.header("x-repo-commit"));
    fs::path path = folder_ / "snapshots" / commit_ / file;
    link_to_blob(path, blob);
    return path;
}

fs::path HubRepository::fetch_gguf(const std::string& tag) {
    std::optional<std::string> file = tagged(cached_files(), tag);
    if (!file) {
        std::vector<std::string> files = listed_files();
        std::erase_if(files, [](const std::string& name) { return !name.ends_with(".gguf"); });
        file = tagged(files, tag);
        if (!file) {
            throw bad_input("{}: no GGUF file's name ends with {}; it has {}", name_, excerpt(tag),
                            files.empty() ? "none" : fmt::to_string(fmt::join(files, ", ")));
        }
    }
    for (const std::string& part : gguf_parts(*file)) {
        if (!fetch(part)) {
            throw doubt_about(part).value_or(bad_input("{}: {}", name_, explain_absence(part)));
        }
    }
    return folder_ / "snapshots" / commit_ / *file;
}

std::vector<std::string> HubRepository::cached_files() const {
    const fs::path snapshot = folder_ / "snapshots" / commit_;
    std::vector<std::string> files;
    std::error_code absent;
    for (const auto& entry :
         commit_.empty() ? fs::recursive_directory_iterator() : fs::recursive_directory_iterator(snapshot, absent)) {
        files.push_back(entry.path().lexically_relative(snapshot));
    }
    return files;
}

std::vector<std::string> HubRepository::all_files() {
    if (!commit_.empty() && path_exists(listing_path())) {
        const std::string kept = read_file(listing_path(), limits::http_listing);
        const std::vector<std::string_view> lines = split_lines(kept);
        return {lines.begin(), lines.end()};
    }
    listing_ = listed_files();
    keep_listing();
    return listing_;
}

fs::path HubRepository::listing_path() const {
    return user_cache_folder() / "listings" / folder_.filename() / commit_;
}

void HubRepository::keep_listing() const {
    if (!commit_.empty() && !listing_.empty()) {
        make_folders(listing_path().parent_path());
        write_file(listing_path(), fmt::to_string(fmt::join(listing_, "\n")));
    }
}

std::vector<std::string> HubRepository::listed_files() const {
    if (!why_offline_.empty()) {
        throw bad_input("{}: no such {} is in the hub cache at {}, and {}", name_,
                        kind_ == Kind::Model ? "GGUF file" : noun(), folder_.parent_path().string(), why_offline_);
    }
    std::vector<std::string> files;
    std::string url = fmt::format("{}/api/{}/{}/tree/{}?recursive=true", endpoint_, section_of(kind_), name_,
                                  commit_.empty() ? "main" : commit_);
    for (Index page = 0; !url.empty(); ++page) {
        if (!url.starts_with(endpoint_ + "/") || page == limits::http_pages) { // The token would go there.
            throw unmet("{}: the list of its files leaves the hub, or has over {} pages", name_, limits::http_pages);
        }
        url = list_page(url, files);
    }
    return files;
}

/// Returns the next page's URL, which is empty after the last.
std::string HubRepository::list_page(const std::string& url, std::vector<std::string>& files) const {
    const std::string what = "the list of its files";
    std::string text;
    const auto ask = [&] {
        text.clear();
        return client_.get(url, 0, [&](long /*status*/, std::string_view bytes) {
            text += bytes;
            if (std::ssize(text) > limits::http_listing) {
                throw unmet("{}: {} is larger than the limit of {}", name_, what, format_bytes(limits::http_listing));
            }
        });
    };
    Backoff backoff(name_, *monitor_);
    HttpResponse response = ask();
    while (backoff.waits_after(response)) {
        response = ask();
    }
    if (!response.failure.empty() || response.status >= 400) {
        throw refusal(response, what);
    }
    const JsonDocument listing(text, fmt::format("{}: {}", name_, what));
    for (const JsonView& entry : listing.root().items()) {
        if (entry["type"].text_or("file") == "file") {
            files.push_back(entry["path"].text());
        }
    }
    const std::string link = response.header("link");
    const std::size_t end = link.find(R"(>; rel="next")");
    const std::size_t start = link.rfind('<', end) + 1;
    return end == std::string::npos ? "" : link.substr(start, end - start);
}

fs::path HubRepository::absence_mark(const std::string& file) const {
    return folder_ / ".no_exist" / commit_ / file;
}

/// huggingface_hub's snapshot_download() leaves no marks, but a list of the commit's files.
bool HubRepository::is_known_absent(const std::string& file) const {
    const fs::path listing = folder_ / "trees" / (commit_ + ".json");
    try {
        if (path_exists(absence_mark(file)) || !path_exists(listing)) {
            return path_exists(absence_mark(file));
        }
        const JsonDocument tree = JsonDocument::load(listing);
        return tree.root()["files"].is_object() && !tree.root()["files"][file].exists();
    } catch (const Error& /*unreadable*/) {
        return false;
    }
}

std::optional<Error> HubRepository::doubt_about(const std::string& file) const {
    if (why_offline_.empty() || cached(file) || is_known_absent(file)) {
        return std::nullopt;
    }
    return Error(is_unreachable_ ? Error::Kind::Unmet : Error::Kind::BadInput,
                 fmt::format("{}: {}{} is not in the hub cache at {}, and {}", name_,
                             commit_.empty() ? "there is no such folder, " : "", file, folder_.parent_path().string(),
                             why_offline_));
}

std::string HubRepository::explain_absence(const std::string& file) const {
    return commit_.empty() ? fmt::format("there is no such folder, and no such {} on the hub", noun())
                           : fmt::format("the {} has no {}", noun(), file);
}

HttpResponse HubRepository::head(const std::string& url) const {
    Backoff backoff(name_, *monitor_);
    HttpResponse response = client_.head(url);
    while (backoff.waits_after(response)) {
        response = client_.head(url);
    }
    return response;
}

/// Follows the redirects that stay on the hub, as after a renaming. One that leaves it carries the answer itself.
HttpResponse HubRepository::describe(std::string& url) const {
    const std::string origin = endpoint_.substr(0, endpoint_.find('/', endpoint_.find("//") + 2));
    HttpResponse response = head(url);
    for (Index i = 0;
         i < limits::http_redirects && response.status / 100 == 3 && !response.headers.contains("x-linked-size"); ++i) {
        const std::string location = response.header("location");
        const bool relative = location.starts_with('/') && !location.starts_with("//");
        if (!relative && !location.starts_with(origin + "/")) {
            break;
        }
        url = relative ? origin + location : location;
        HttpResponse next = head(url);
        for (const char* kept : {"x-repo-commit", "x-linked-etag"}) {
            next.headers.insert(response.headers.extract(kept));
        }
        response = std::move(next);
    }
    return response;
}

Error HubRepository::refusal(const HttpResponse& response, const std::string& file) const {
    if (!response.failure.empty()) {
        return unmet("{}: {} is not in the cache, and the hub cannot be reached: {}", name_, file, response.failure);
    }
    if (response.header("x-error-code") == "GatedRepo") {
        return bad_input("{}: the {} is gated; accept its licence on the hub and set HF_TOKEN", name_, noun());
    }
    if (response.status == 401 || response.status == 403 || response.status == 404) {
        return bad_input("{}: there is no such folder, and the hub refuses {} (HTTP status {}); check the name, and "
                         "HF_TOKEN if the {} is private",
                         name_, file, response.status, noun());
    }
    return unmet("{}: the hub answered the request for {} with HTTP status {}", name_, file, response.status);
}

std::string HubRepository::url_of(const std::string& revision, const std::string& file) const {
    return fmt::format("{}/{}{}/resolve/{}/{}", endpoint_, kind_ == Kind::Model ? "" : "datasets/", name_, revision,
                       percent_encoded(file));
}

void HubRepository::pin(const std::string& commit) {
    if (commit_.empty()) {
        commit_ = commit;
        make_folders(folder_ / "refs");
        write_file(folder_ / "refs" / "main", commit_);
        keep_listing();
    }
}

} // namespace vernier
