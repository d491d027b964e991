#pragma once

#include "engine/formats/files.h"
#include "engine/hub/http.h"

namespace vernier {

/// A file on the hub, as its HEAD response describes it.
struct RemoteFile {
    std::string name; ///< For messages.
    std::string url;
    std::string etag; ///< The SHA-256 of the content, or the SHA-1 of its git blob.
    Index size = 0;
};

/// Downloads to `blob` by way of `blob.incomplete`, which a later call resumes. Only content that matches the size
/// and the etag gets the final name. Processes that want the same blob take turns at `lock`.
void download(const HttpClient& client, const RemoteFile& remote, const fs::path& blob, const fs::path& lock,
              Monitor& monitor);

} // namespace vernier
