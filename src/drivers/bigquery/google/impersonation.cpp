#include "drivers/bigquery/google/impersonation.hpp"

#include <utility>

#include "base/fail.hpp"
#include "drivers/bigquery/google/google_api.hpp"

namespace stowline {

Impersonation::Impersonation(std::string endpoint, std::string account)
    : endpoint_(std::move(endpoint)), account_(std::move(account)) {}

std::string Impersonation::token(const std::function<Reply(HttpRequest&)>& send_as_caller) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::system_clock::now();
  if (!token_.empty() && now < renew_at_) return token_;
  HttpRequest request =
      json_request("POST",
                   fmt::format("{}/v1/projects/-/serviceAccounts/{}:generateAccessToken", endpoint_,
                               url_encoded(account_)),
                   {{"scope", JsonValue::array({"https://www.googleapis.com/auth/cloud-platform"})},
                    {"lifetime", "3600s"}});
  const Reply reply = send_as_caller(request);
  token_ = reply.ok() ? text_at(reply.body, "/accessToken") : "";
  renew_at_ = now + std::chrono::minutes(50);
  if (!token_.empty()) return token_;
  // The answer is not quoted, as it may repeat the caller's token.
  throw Error(ErrorKind::Destination,
              fmt::format("could not act as {} ({}){}", account_,
                          reply.status() == 0 ? reply.message()
                                              : fmt::format("HTTP status {}", reply.status()),
                          reply.status() == 403 || reply.status() == 404
                              ? ". The caller needs roles/iam.serviceAccountTokenCreator on that "
                                "account, and the IAM Service Account Credentials API enabled"
                              : ""),
              {}, reply.is_transient() || reply.status() == 401 ? Retry::Transient : Retry::Final);
}

void Impersonation::forget_token() {
  const std::scoped_lock lock(mutex_);
  token_.clear();
}

}  // namespace stowline
