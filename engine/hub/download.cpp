#include "engine/hub/download.h"

#include "engine/core/units.h"
#include "engine/formats/digest.h"

#include <thread>

namespace vernier {
namespace {

constexpr int most_fruitless_attempts = 3;
constexpr std::size_t sha1_digits = 40;
constexpr std::size_t sha256_digits = 64;

std::string digest_of(const fs::path& path, bool as_git_blob) {
    const File file(path, File::Mode::Read);
    Digest digest(as_git_blob ? Digest::Kind::Sha1 : Digest::Kind::Sha256);
    if (as_git_blob) {
        digest.add(fmt::format("blob {}{}", file.size(), '\0'));
    }
    return digest.add(file).finish();
}

bool matches_etag(const fs::path& path, const RemoteFile& remote, Monitor& monitor) {
    if (remote.etag.size() != sha1_digits && remote.etag.size() != sha256_digits) {
        monitor.warn(fmt::format("{}: the server gives no checksum, so only the size was checked", remote.name));
        return true;
    }
    return digest_of(path, remote.etag.size() == sha1_digits) == remote.etag;
}

/// One request for what `partial` lacks.
HttpResponse request_rest(const HttpClient& client, const RemoteFile& remote, File& partial, Monitor& monitor) {
    const std::string stage = "download " + remote.name;
    const Stopwatch stopwatch;
    Index start = partial.size();
    Index received = 0;
    return client.get(remote.url, start, [&](long status, std::string_view bytes) {
        if (status == 200 && start > 0) { // The server ignored the range.
            partial.truncate();
            start = 0;
        }
        received += std::ssize(bytes);
        if (start + received > remote.size) {
            partial.truncate();
            throw unmet("{}: the server sent more than the {} bytes that it announced", remote.name, remote.size);
        }
        partial.write(bytes);
        monitor.progress({stage, Progress::Unit::Bytes, received, remote.size - start, stopwatch.seconds()});
    });
}

void complete(const HttpClient& client, const RemoteFile& remote, File& partial, Monitor& monitor) {
    Index furthest = partial.size();
    Backoff backoff(remote.name, monitor);
    for (int fruitless = 0; partial.size() < remote.size;) {
        std::this_thread::sleep_for(fruitless * std::chrono::milliseconds(300));
        const HttpResponse response = request_rest(client, remote, partial, monitor);
        if (response.status >= 400 && backoff.waits_after(response)) {
            continue;
        }
        fruitless = partial.size() > furthest ? 0 : fruitless + 1;
        furthest = std::max(furthest, partial.size());
        if (fruitless == most_fruitless_attempts) {
            throw unmet("{}: the download stopped at {} of {} ({}); run again to resume it", remote.name,
                        format_bytes(partial.size()), format_bytes(remote.size),
                        response.failure.empty() ? fmt::format("HTTP status {}", response.status) : response.failure);
        }
    }
    partial.sync();
}

void wait_for_turn(File& lock, const RemoteFile& remote, Monitor& monitor) {
    if (!lock.try_lock()) {
        monitor.warn(fmt::format("{}: waiting for another process that is downloading it", remote.name));
    }
    while (!lock.try_lock()) {
        monitor.throw_if_stopped();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

} // namespace

void download(const HttpClient& client, const RemoteFile& remote, const fs::path& blob, const fs::path& lock,
              Monitor& monitor) {
    make_folders(blob.parent_path());
    make_folders(lock.parent_path());
    File turn(lock, File::Mode::Append);
    wait_for_turn(turn, remote, monitor);
    if (path_exists(blob)) {
        return;
    }
    File partial(blob.string() + ".incomplete", File::Mode::Append);
    // What an earlier run left may be the damaged part, so a resumed download gets a second try from the start.
    for (int tries = partial.size() > 0 ? 2 : 1; tries > 0; --tries) {
        complete(client, remote, partial, monitor);
        if (partial.size() == remote.size && matches_etag(partial.path(), remote, monitor)) {
            rename_path(partial.path(), blob);
            return;
        }
        partial.truncate();
    }
    remove_whole(partial.path());
    throw unmet("{}: the download does not match its checksum {}, and was discarded", remote.name, remote.etag);
}

} // namespace vernier
