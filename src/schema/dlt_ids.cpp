#include "schema/dlt_ids.hpp"

#include <openssl/evp.h>

#include <array>
#include <memory>

#include "base/fail.hpp"
#include "schema/names.hpp"
#include "schema/write_mode.hpp"

namespace stowline {

DltRootId dlt_root_id(const TableOptions& options) {
  const std::string& version = options.write_disposition.row_version_column_name;
  switch (write_mode(options)) {
    case WriteMode::Upsert:
    case WriteMode::InsertOnly:
    case WriteMode::Cdc: return DltRootId::KeyHash;
    case WriteMode::Scd2:
      return version.empty() || version == link::id ? DltRootId::RowHash : DltRootId::Random;
    default: return DltRootId::Random;
  }
}

void shake_128(std::string_view bytes, std::span<unsigned char> digest) {
  // Finding the algorithm and making a context each cost more than the hash of a short text.
  static const EVP_MD* const shake = EVP_MD_fetch(nullptr, "SHAKE-128", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                EVP_MD_CTX_free);
  if (!context || EVP_DigestInit_ex(context.get(), shake, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()) != 1 ||
      EVP_DigestFinalXOF(context.get(), digest.data(), digest.size()) != 1)
    fail(ErrorKind::Storage, "OpenSSL cannot compute SHAKE-128, which dlt's row ids are made of");
}

std::string dlt_hash(std::string_view bytes) {
  std::array<unsigned char, 10> digest{};
  shake_128(bytes, digest);
  std::array<unsigned char, 17> padded{};
  EVP_EncodeBlock(padded.data(), digest.data(), digest.size());
  return {padded.begin(), padded.begin() + 14};
}

}  // namespace stowline
