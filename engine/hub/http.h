#pragma once

#include "engine/core/monitor.h"

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace vernier {

struct HttpResponse {
    long status = 0;
    std::map<std::string, std::string> headers; ///< By lower-case name.
    std::string failure;                        ///< Why the exchange did not complete, if it did not.
    bool was_broken_off = false;                ///< It failed after a connection had been made.

    [[nodiscard]] std::string header(const std::string& name) const;
};

/// HTTP and HTTPS through libcurl. The token goes only to the scheme, host and port that a request names, and no
/// header or failure of a response repeats it.
class HttpClient {
public:
    /// Takes a part of the file. The status is 200 or 206: the text of an error is dropped.
    using Receiver = std::function<void(long status, std::string_view bytes)>;

    HttpClient(std::string token, const Monitor& monitor) : token_(std::move(token)), monitor_(&monitor) {}

    /// Does not follow redirects.
    [[nodiscard]] HttpResponse head(const std::string& url) const;
    /// Follows redirects, and asks for the bytes from `offset` on. A server may send them all, with status 200.
    [[nodiscard]] HttpResponse get(const std::string& url, Index offset, const Receiver& receive) const;

private:
    [[nodiscard]] HttpResponse perform(const std::string& url, Index offset, const Receiver* receive) const;

    std::string token_;
    const Monitor* monitor_;
};

/// Retries as huggingface_hub does: five times, after 1, 2, 4, 8 and 8 seconds, or after as long as the server asks.
class Backoff {
public:
    /// `name` begins each warning.
    Backoff(std::string name, Monitor& monitor) : name_(std::move(name)), monitor_(&monitor) {}

    /// Waits and returns true, if the response shows a fault that may pass and a try is left.
    [[nodiscard]] bool waits_after(const HttpResponse& response);

private:
    std::string name_;
    Monitor* monitor_;
    Index retries_ = 0;
};

/// Its slashes stay.
std::string percent_encoded(std::string_view path);

} // namespace vernier
