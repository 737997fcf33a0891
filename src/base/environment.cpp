#include "base/environment.hpp"

#include <cstdlib>
#include <filesystem>

namespace stowline {

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != 0) return value;
  }
  return {};
}

std::string find_ca_file(const std::string& given) {
  if (!given.empty()) return given;
  if (std::string named = first_variable({"SSL_CERT_FILE", "CURL_CA_BUNDLE"}); !named.empty())
    return named;
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    std::error_code unreadable;
    if (std::filesystem::exists(file, unreadable)) return file;
  }
  return {};
}

}  // namespace stowline
