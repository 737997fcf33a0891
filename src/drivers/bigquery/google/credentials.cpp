#include "drivers/bigquery/google/credentials.hpp"

#include <google/cloud/credentials.h>
#include <google/cloud/oauth2/access_token_generator.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "base/environment.hpp"
#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

namespace cloud = google::cloud;

// The file that Application Default Credentials will use, if they use one.
std::string default_credentials_file() {
  if (std::string named = first_variable({"GOOGLE_APPLICATION_CREDENTIALS"}); !named.empty())
    return named;
  std::string file = first_variable({"GOOGLE_GCLOUD_ADC_PATH_OVERRIDE"});
  if (file.empty())
    file = first_variable({"HOME"}) + "/.config/gcloud/application_default_credentials.json";
  std::error_code unreadable;
  return std::filesystem::exists(file, unreadable) ? file : "";
}

}  // namespace

struct Credentials::Source {
  std::shared_ptr<cloud::oauth2::AccessTokenGenerator> generator;
};

Credentials::Credentials(const std::string& key_file, std::string ca_file)
    : ca_file_(std::move(ca_file)) {
  const std::string file = key_file.empty() ? default_credentials_file() : key_file;
  if (file.empty()) return;
  std::string text;
  try {
    text = local_file_system().read(file);
  } catch (const Error& error) {
    fail(ErrorKind::Usage, "the credentials cannot be used: {}", error.reason());
  }
  // A parser's message could quote the secret, so none is passed on.
  const auto key = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto field = [&](const char* name) {
    return key.is_object() && key.contains(name) && key[name].is_string()
               ? key[name].get<std::string>()
               : "";
  };
  if (field("type").empty())
    fail(ErrorKind::Usage, "{} is not a Google credentials file in JSON", shown(file));
  quota_project_ = field("quota_project_id");
  if (key_file.empty()) return;
  key_type_ = field("type");
  if (key_type_ != "service_account" && key_type_ != "external_account") {
    fail(ErrorKind::Usage,
         "credentials takes a service account's or an external account's key. Name {} in "
         "GOOGLE_APPLICATION_CREDENTIALS instead",
         shown(file));
  }
  key_ = std::move(text);
}

Credentials::~Credentials() = default;

std::string Credentials::token() {
  const std::scoped_lock lock(mutex_);
  if (!source_) {
    cloud::Options options;
    if (!ca_file_.empty()) options.set<cloud::CARootsFilePathOption>(ca_file_);
    const auto credentials = key_.empty() ? cloud::MakeGoogleDefaultCredentials(options)
                             : key_type_ == "service_account"
                                 ? cloud::MakeServiceAccountCredentials(key_, options)
                                 : cloud::MakeExternalAccountCredentials(key_, options);
    source_ = std::make_unique<Source>(cloud::oauth2::MakeAccessTokenGenerator(*credentials));
  }
  auto token = source_->generator->GetToken();
  // The library gives one code for no connection and for a 503, and only its words differ.
  if (token || token.status().message().find("CURL error") == std::string::npos)
    has_answered_ = true;
  if (token) return token->token;
  const cloud::StatusCode code = token.status().code();
  // With no file, a metadata server that has never answered is most often not there.
  const bool has_file = !key_.empty() || !default_credentials_file().empty();
  const bool may_recover =
      (has_file || has_answered_) &&
      (code == cloud::StatusCode::kUnavailable || code == cloud::StatusCode::kResourceExhausted ||
       code == cloud::StatusCode::kDeadlineExceeded || code == cloud::StatusCode::kInternal ||
       code == cloud::StatusCode::kUnknown);
  // The library's message may hold what the token service was sent or has answered.
  throw Error(ErrorKind::Destination,
              fmt::format("no Google access token could be had ({}). Run gcloud auth "
                          "application-default login, or name a valid key file with --credentials",
                          cloud::StatusCodeToString(code)),
              {}, may_recover ? Retry::Transient : Retry::Final);
}

void Credentials::forget_token() {
  const std::scoped_lock lock(mutex_);
  source_.reset();
}

}  // namespace stowline
