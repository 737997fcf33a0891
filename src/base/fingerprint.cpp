#include "base/fingerprint.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace stowline {

Fingerprint Fingerprint::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Fingerprint Fingerprint::then(std::string_view bytes) const {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), low);
  return {hash.low64 ^ high, hash.high64 + low};
}

Fingerprint& Fingerprint::operator+=(const Fingerprint& member) {
  low += member.low;
  high += member.high;
  return *this;
}

std::string Fingerprint::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

}  // namespace stowline
