#include "drivers/bigquery/google/http.hpp"

#include <curl/curl.h>

#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

std::size_t on_body(char* data, std::size_t size, std::size_t count, void* response) {
  static_cast<HttpResponse*>(response)->body.append(data, size * count);
  return size * count;
}

std::size_t on_header(char* data, std::size_t size, std::size_t count, void* response) {
  const std::string_view line(data, size * count);
  if (const auto colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<HttpResponse*>(response)->headers[ascii_lower(line.substr(0, colon))] =
        trimmed(line.substr(colon + 1));
  }
  return line.size();
}

int on_progress(void* stop, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

HttpClient::HttpClient(std::string ca_file) : ca_file_(std::move(ca_file)) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK)
    fail(ErrorKind::Destination, "libcurl cannot start: {}", curl_easy_strerror(started));
}

HttpResponse HttpClient::send(const HttpRequest& request, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.emplace_back(curl_easy_init(), curl_easy_cleanup);
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();

  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const std::string& header : request.headers) {
    if (header.find_first_of("\r\n") != std::string::npos)
      fail(ErrorKind::Usage, "a setting or a credential holds a line break");
    curl_slist_append(headers.get(), header.c_str());
  }
  HttpResponse response;
  std::array<char, CURL_ERROR_SIZE> detail{};
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(handle.get(), option, value);
  };
  curl_easy_reset(handle.get());
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "https,http");
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, "stowline");
  set(CURLOPT_ACCEPT_ENCODING, "");
  if (request.method != "GET" && request.method != "DELETE") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.data());
  }
  if (!ca_file_.empty()) set(CURLOPT_CAINFO, ca_file_.c_str());
  if (origin_of(request.url).is_loopback) set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 30L);
  // Uploads take as long as they take; only a silent connection is given up.
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, 240L);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, &response);
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_HEADERDATA, &response);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, on_progress);
  set(CURLOPT_XFERINFODATA, &stop);
  set(CURLOPT_ERRORBUFFER, detail.data());

  const CURLcode result = curl_easy_perform(handle.get());
  long status = 0;
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
  curl_easy_reset(handle.get());
  lock.lock();
  idle_.push_back(std::move(handle));
  if (result == CURLE_OK) {
    response.status = static_cast<int>(status);
    return response;
  }
  fail_if_stopped(stop);
  return {.body = detail[0] != 0 ? detail.data() : curl_easy_strerror(result),
          .is_untrusted =
              result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE};
}

std::string url_encoded(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return encoded.get();
}

UrlOrigin origin_of(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return {};
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return text != nullptr ? ascii_lower(text) : "";
  };
  const std::string host = part(CURLUPART_HOST);
  const bool is_loopback =
      host == "localhost" || host == "[::1]" ||
      (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
  return {.origin = fmt::format("{}://{}:{}", part(CURLUPART_SCHEME), host, part(CURLUPART_PORT)),
          .is_https = part(CURLUPART_SCHEME) == "https",
          .is_loopback = is_loopback,
          .has_credentials = !part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty() ||
                             !part(CURLUPART_QUERY).empty()};
}

}  // namespace stowline
