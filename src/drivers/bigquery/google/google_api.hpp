#pragma once

// What calls to BigQuery and Cloud Storage share: JSON, access tokens, and repeating a call that
// failed for a passing reason.

#include <nlohmann/json.hpp>

#include <atomic>
#include <optional>
#include <string>

#include "drivers/bigquery/google/backoff.hpp"
#include "drivers/bigquery/google/credentials.hpp"
#include "drivers/bigquery/google/http.hpp"
#include "drivers/bigquery/google/impersonation.hpp"
#include "stowline/pipeline.hpp"

namespace stowline {

using JsonValue = nlohmann::json;

/// An answer of a Google API, or the lack of one.
struct Reply {
  HttpResponse http;
  JsonValue body;

  [[nodiscard]] int status() const { return http.status; }
  [[nodiscard]] bool ok() const { return status() >= 200 && status() < 300; }
  /// Google's word for the error, such as `notFound`.
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] std::string message() const;
  /// Whether the same request may well succeed later.
  [[nodiscard]] bool is_transient() const;
  /// The body of a success. Otherwise throws a destination error that says what was being done.
  [[nodiscard]] const JsonValue& value(std::string_view doing) const;
};

/// The text or number at a JSON pointer, as text. Empty if there is none.
std::string text_at(const JsonValue& document, const char* pointer);
/// The same as a number; Google sends 64-bit integers as text. 0 if there is none.
std::int64_t number_at(const JsonValue& document, const char* pointer);

HttpRequest json_request(std::string method, std::string url, const JsonValue& body);

/// Authorised calls to Google's REST APIs. Threads may share it.
class GoogleApi {
 public:
  GoogleApi(const BigQuerySettings& settings, std::stop_token stop);

  /// One exchange, repeated only to renew a token that has expired.
  Reply send(HttpRequest request);
  /// Repeats a request with backoff while its failure is transient. It must be safe to repeat.
  Reply call(const HttpRequest& request);
  /// One try that a request to stop does not prevent, and that never throws: for tidying up.
  bool tidy(HttpRequest request) noexcept;

  [[nodiscard]] Backoff backoff() const;
  /// For asking after a job, which may run for hours.
  [[nodiscard]] Backoff polling() const;
  /// No endpoint in them ends in a slash.
  [[nodiscard]] const BigQuerySettings& settings() const { return settings_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

 private:
  Reply send_once(HttpRequest& request, const std::stop_token& stop);
  Reply send_with(const std::string& token, const std::string& own_quota_project,
                  HttpRequest& request, const std::stop_token& stop);
  std::string token(const std::stop_token& stop);

  BigQuerySettings settings_;
  std::stop_token stop_;
  HttpClient http_;
  Credentials credentials_;
  std::optional<Impersonation> impersonation_;
  std::atomic<bool> has_answered_ = false;
};

/// Refuses an endpoint to which a token could not be sent safely.
void validate_endpoint(const std::string& url, std::string_view option);

}  // namespace stowline
