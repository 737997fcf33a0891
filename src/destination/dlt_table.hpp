#pragma once

// A table as a dlt schema describes it. dlt maps its types and hints in another way for each
// warehouse, so a driver is shown these, and says what dlt would create there.

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "schema/table.hpp"

namespace stowline {

/// Null if there is none.
template <class Json>
const Json& hint_in(const Json& hints, std::string_view name) {
  static const Json none;
  const auto found = hints.find(name);
  return found == hints.end() ? none : *found;
}

/// Python's truth of a hint.
template <class Json>
bool has_hint(const Json& hints, std::string_view name) {
  const Json& hint = hint_in(hints, name);
  if (hint.is_string()) return !hint.template get<std::string>().empty();
  if (hint.is_boolean()) return hint.template get<bool>();
  return !hint.empty() && hint != 0;
}

/// A column that has a type. dlt creates no other.
struct DltColumn {
  /// With the nearest type that every warehouse has.
  Column portable;
  /// dlt's word, such as `wei`.
  std::string data_type;
  /// Bits, digits, or a length, as the type has it.
  std::optional<int> precision;
  /// The column's whole entry.
  nlohmann::json hints;
};

struct DltTable {
  std::string name;
  /// Empty for a root.
  std::string parent;
  std::string root;
  /// dlt takes a table that has never had a job not to exist.
  bool has_seen_data = false;
  std::vector<DltColumn> columns;
  /// The table's entry without its columns, and its root's.
  nlohmann::json hints;
  nlohmann::json root_hints;
};

}  // namespace stowline
