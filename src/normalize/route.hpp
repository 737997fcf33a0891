#pragma once

// Matches the paths of `select`, `exclude` and `hash` against a field.

#include <cstdint>
#include <string>
#include <string_view>

namespace stowline {

/// How far a path goes towards a field.
enum class Reach : std::uint8_t { Misses, GoesThrough, Names };

/// The keys that lead to a field. A key may hold a dot, so they are joined by another character.
struct Route {
  std::string as_written;
  std::string as_columns;
  /// The field's nested table and its column, joined as names are. `rename` makes it differ.
  std::string stored_name;

  [[nodiscard]] Route then(std::string_view key, std::string_view column) const;
  [[nodiscard]] Reach reached_by(std::string_view path) const;
};

}  // namespace stowline
