#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stowline {

/// 128 bits of XXH3. Stored checksums, row versions and cursor ties depend on these exact values.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static Fingerprint of(std::string_view bytes);
  /// The fingerprint of this one followed by `bytes`.
  [[nodiscard]] Fingerprint then(std::string_view bytes) const;
  /// Adds a member to an unordered collection.
  Fingerprint& operator+=(const Fingerprint& member);

  [[nodiscard]] std::string hex() const;
  auto operator<=>(const Fingerprint&) const = default;
};

}  // namespace stowline
