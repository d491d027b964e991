#include "engine/hub/http.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/formats/limits.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <exception>
#include <memory>
#include <thread>

namespace vernier {
namespace {

constexpr long connect_seconds = 15;
constexpr long stall_seconds = 60;
/// A shorter token is a stand-in, which a harmless text may hold by chance.
constexpr std::size_t shortest_secret = 8;

/// What libcurl's callbacks share. An exception must not unwind through C, so it waits here.
struct Exchange {
    CURL* handle;
    const Monitor* monitor;
    const HttpClient::Receiver* receive;
    std::string_view token;
    HttpResponse response;
    std::exception_ptr exception;
    Index overhead = 0;

    [[nodiscard]] bool reveals_token(std::string_view text) const {
        return token.size() >= shortest_secret && text.find(token) != std::string_view::npos;
    }

    /// Counts what is no part of a file. Returns false, and fails the exchange, once that is too much.
    bool admit_overhead(std::size_t bytes) {
        overhead += static_cast<Index>(bytes);
        if (overhead > limits::http_overhead) {
            response.failure = fmt::format("the server sent more than {} of headers or of an error",
                                           format_bytes(limits::http_overhead));
        }
        return response.failure.empty();
    }

    long status() {
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response.status);
        return response.status;
    }
};

/// Headers become file names, URLs and parts of messages, so one that repeats the token is not kept.
std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* context) {
    auto* exchange = static_cast<Exchange*>(context);
    const std::string_view line(data, size);
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
        const std::string name = lowercase(line.substr(0, colon));
        if (!exchange->reveals_token(line)) {
            exchange->response.headers[name] = trimmed(line.substr(colon + 1));
        } else if (name == "location") {
            exchange->response.failure = "the server redirects to an address that holds the token";
        }
    }
    return exchange->admit_overhead(size) ? size : CURL_WRITEFUNC_ERROR;
}

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* context) {
    auto* exchange = static_cast<Exchange*>(context);
    if (const long status = exchange->status(); status != 200 && status != 206) {
        return exchange->admit_overhead(size) ? size : CURL_WRITEFUNC_ERROR;
    }
    try {
        (*exchange->receive)(exchange->status(), {data, size});
        return size;
    } catch (...) {
        exchange->exception = std::current_exception();
        return CURL_WRITEFUNC_ERROR;
    }
}

int on_tick(void* exchange, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    return static_cast<Exchange*>(exchange)->monitor->stop_requested() ? 1 : 0;
}

void set_limits_and_trust(CURL* handle) {
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_MAXREDIRS, static_cast<long>(limits::http_redirects));
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, connect_seconds);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, stall_seconds);
    // People behind a proxy have set one of these for Python already. The last one set wins.
    for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
        if (const std::optional<std::string> bundle = environment(variable)) {
            curl_easy_setopt(handle, CURLOPT_CAINFO, bundle->c_str());
        }
    }
}

void set_callbacks(Exchange& exchange) {
    CURL* handle = exchange.handle;
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &exchange);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &exchange);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    if (exchange.receive == nullptr) {
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
        return;
    }
    curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &exchange);
}

/// From `Retry-After: 30`, or the hub's own `RateLimit: "resolvers";r=0;t=30`.
std::optional<Index> seconds_asked_for(const HttpResponse& response) {
    constexpr std::string_view spent = ";r=0;t=";
    const std::string limit = response.header("ratelimit");
    const std::size_t at = limit.find(spent);
    return whole_number(at == std::string::npos ? response.header("retry-after") : limit.substr(at + spent.size()));
}

} // namespace

bool Backoff::waits_after(const HttpResponse& response) {
    constexpr Index most_retries = 5;
    constexpr Index longest_wait = 600; // The hub's own limits are lifted every five minutes.
    constexpr std::array<long, 6> passing{408, 429, 500, 502, 503, 504};
    const Index seconds = seconds_asked_for(response).value_or(std::min<Index>(Index{1} << retries_, 8));
    if ((!response.was_broken_off && std::ranges::count(passing, response.status) == 0) || retries_ == most_retries ||
        seconds > longest_wait) {
        return false;
    }
    monitor_->warn(
        fmt::format("{}: {}; trying again in {} s ({} of {})", name_,
                    response.was_broken_off ? response.failure : fmt::format("HTTP status {}", response.status),
                    seconds, ++retries_, most_retries));
    for (const Stopwatch waited; waited.seconds() < static_cast<double>(seconds);) {
        monitor_->throw_if_stopped();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return true;
}

std::string HttpResponse::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

HttpResponse HttpClient::head(const std::string& url) const {
    return perform(url, 0, nullptr);
}

HttpResponse HttpClient::get(const std::string& url, Index offset, const Receiver& receive) const {
    return perform(url, offset, &receive);
}

HttpResponse HttpClient::perform(const std::string& url, Index offset, const Receiver* receive) const {
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
    // Sizes, ranges and checksums are those of the file itself, so it must not be compressed on the way.
    const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
        curl_slist_append(nullptr, "Accept-Encoding: identity"), curl_slist_free_all);
    ensure(handle && headers, "libcurl starts");
    Exchange exchange{handle.get(), monitor_, receive, token_};
    std::array<char, CURL_ERROR_SIZE> detail{};

    set_limits_and_trust(handle.get());
    set_callbacks(exchange);
    curl_easy_setopt(handle.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(handle.get(), CURLOPT_USERAGENT, "vernier");
    curl_easy_setopt(handle.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(handle.get(), CURLOPT_ERRORBUFFER, detail.data());
    if (!token_.empty()) { // Given this way, libcurl keeps it from any other host, port or scheme.
        curl_easy_setopt(handle.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(handle.get(), CURLOPT_XOAUTH2_BEARER, token_.c_str());
    }
    if (offset > 0) {
        curl_easy_setopt(handle.get(), CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
    }

    const CURLcode result = curl_easy_perform(handle.get());
    if (exchange.exception) {
        std::rethrow_exception(exchange.exception);
    }
    monitor_->throw_if_stopped();
    exchange.status();
    if (result != CURLE_OK && exchange.response.failure.empty()) {
        const bool has_detail = detail[0] != '\0' && !exchange.reveals_token(detail.data());
        exchange.response.failure = has_detail ? detail.data() : curl_easy_strerror(result);
        exchange.response.was_broken_off = result == CURLE_GOT_NOTHING || result == CURLE_RECV_ERROR ||
                                           result == CURLE_SEND_ERROR ||
                                           (result == CURLE_OPERATION_TIMEDOUT && exchange.overhead > 0);
    }
    return std::move(exchange.response);
}

std::string percent_encoded(std::string_view path) {
    std::string encoded;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        const bool plain = (byte < 128 && std::isalnum(byte) != 0) || c == '-' || c == '_' || c == '.' || c == '/';
        encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

} // namespace vernier
