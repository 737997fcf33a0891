#include "drivers/bigquery/google/google_api.hpp"

#include <charconv>
#include <utility>

#include "base/environment.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {

std::string text_at(const JsonValue& document, const char* pointer) {
  const JsonValue::json_pointer path(pointer);
  if (!document.contains(path) || document[path].is_null() || document[path].is_structured())
    return {};
  return document[path].is_string() ? document[path].get<std::string>() : document[path].dump();
}

std::int64_t number_at(const JsonValue& document, const char* pointer) {
  const std::string text = text_at(document, pointer);
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

HttpRequest json_request(std::string method, std::string url, const JsonValue& body) {
  return {.method = std::move(method),
          .url = std::move(url),
          .headers = {"Content-Type: application/json; charset=UTF-8"},
          .body = body.dump()};
}

std::string Reply::reason() const {
  return text_at(body, "/error/errors/0/reason");
}

std::string Reply::message() const {
  if (status() == 0) return http.body;
  const std::string text = text_at(body, "/error/message");
  return text.empty() ? fmt::format("HTTP status {}", status()) : text;
}

bool Reply::is_transient() const {
  if (status() == 0) return !http.is_untrusted;
  const std::string word = reason();
  return word == "rateLimitExceeded" || word == "backendError" || word == "internalError" ||
         word == "tableUnavailable" || status() == 408 ||
         (status() == 429 && word != "quotaExceeded") || (status() >= 500 && status() != 501);
}

const JsonValue& Reply::value(std::string_view doing) const {
  if (ok()) return body;
  const char* advice =
      http.is_untrusted
          ? ". If the server is one that you trust, name its certificate authority with --ca-file"
          : "";
  fail(ErrorKind::Destination, "could not {}: {}{}", doing, message(), advice);
}

GoogleApi::GoogleApi(const BigQuerySettings& settings, std::stop_token stop)
    : settings_(settings),
      stop_(std::move(stop)),
      http_(find_ca_file(settings.ca_file)),
      credentials_(settings.credentials, find_ca_file(settings.ca_file)) {
  for (std::string* url :
       {&settings_.endpoint, &settings_.storage_endpoint, &settings_.iam_endpoint}) {
    while (url->ends_with('/')) url->pop_back();
  }
  if (!settings.impersonate_service_account.empty())
    impersonation_.emplace(settings_.iam_endpoint, settings.impersonate_service_account);
  if (settings_.quota_project.empty())
    settings_.quota_project = first_variable({"GOOGLE_CLOUD_QUOTA_PROJECT"});
}

std::string GoogleApi::token(const std::stop_token& stop) {
  if (!impersonation_) return credentials_.token();
  return impersonation_->token([&](HttpRequest& request) {
    Reply reply = send_with(credentials_.token(), credentials_.quota_project(), request, stop);
    if (reply.status() == 401) credentials_.forget_token();
    return reply;
  });
}

Reply GoogleApi::send_once(HttpRequest& request, const std::stop_token& stop) {
  fail_if_stopped(stop);
  std::string bearer;
  try {
    bearer = token(stop);
  } catch (const Error& error) {
    if (error.retry() == Retry::Final) throw;
    return {{.body = error.reason()}, {}};
  }
  // The project in the caller's credentials is not one that another account may use.
  Reply reply =
      send_with(bearer, impersonation_ ? "" : credentials_.quota_project(), request, stop);
  if (reply.status() != 0) has_answered_ = true;
  return reply;
}

Reply GoogleApi::send_with(const std::string& token, const std::string& own_quota_project,
                           HttpRequest& request, const std::stop_token& stop) {
  const std::size_t given = request.headers.size();
  request.headers.push_back("Authorization: Bearer " + token);
  const std::string& quota_project =
      settings_.quota_project.empty() ? own_quota_project : settings_.quota_project;
  if (!quota_project.empty()) request.headers.push_back("X-Goog-User-Project: " + quota_project);
  Reply reply{http_.send(request, stop), {}};
  request.headers.resize(given);
  reply.body = JsonValue::parse(reply.http.body, nullptr, /*allow_exceptions=*/false);
  if (reply.body.is_object()) return reply;
  if (reply.ok() && !trimmed(reply.http.body).empty())
    return {{.body = "the answer is not the JSON that Google's APIs send"}, {}};
  reply.body = JsonValue::object();
  return reply;
}

Reply GoogleApi::send(HttpRequest request) {
  Reply reply = send_once(request, stop_);
  // Threads share the token, so even a fresh one may have expired on another's call.
  for (int renewals = 0; reply.status() == 401 && renewals < 3; ++renewals) {
    impersonation_ ? impersonation_->forget_token() : credentials_.forget_token();
    reply = send_once(request, stop_);
  }
  return reply;
}

Reply GoogleApi::call(const HttpRequest& request) {
  Backoff waits = backoff();
  Reply reply = send(request);
  // A server that has never answered is more likely a wrong address than an outage.
  constexpr int most_tries_unanswered = 5;
  for (int tries = 1;
       reply.is_transient() && (has_answered_ || tries < most_tries_unanswered) && waits.wait();
       ++tries)
    reply = send(request);
  return reply;
}

bool GoogleApi::tidy(HttpRequest request) noexcept {
  try {
    const Reply reply = send_once(request, {});
    return reply.status() != 0;
  } catch (const std::exception&) {
    return false;
  }
}

Backoff GoogleApi::backoff() const {
  return {Seconds(settings_.retry_delay), Seconds(settings_.retry_delay * 32),
          Seconds(settings_.retry_timeout), stop_};
}

Backoff GoogleApi::polling() const {
  return {Seconds(settings_.retry_delay / 4), Seconds(settings_.retry_delay * 2),
          std::chrono::hours(25), stop_};
}

void validate_endpoint(const std::string& url, std::string_view option) {
  const UrlOrigin origin = origin_of(url);
  // The URL is not repeated, as it may hold a password.
  if (origin.has_credentials)
    fail(ErrorKind::Usage, "{} may have no user, password or query", option);
  if (!origin.is_https && !(origin.is_loopback && origin.origin.starts_with("http:"))) {
    fail(ErrorKind::Usage,
         "{} must be an https:// URL, or an http:// one on this machine, because it is sent the "
         "access token",
         option);
  }
}

}  // namespace stowline
