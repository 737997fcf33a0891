#pragma once

// dlt's schema is JSON, in which the properties of a table or a column are called hints. The
// normalize step (job_schema.hpp) and the load step (stored_schema.hpp) both read them with these,
// so that the two agree on what a hint means.

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "dlt/coercion.hpp"

namespace stowline {

/// JSON that keeps the order of its keys, which for columns is the table's.
using JobHints = nlohmann::ordered_json;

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
  return !hint.empty() && hint != false && hint != 0;
}

/// Nothing for a hint that is missing or null. One of another type throws `JobHints::exception`.
template <class Wanted>
std::optional<Wanted> hint_as(const JobHints& hints, std::string_view name) {
  const JobHints& hint = hint_in(hints, name);
  if (hint.is_null()) return std::nullopt;
  return hint.get<Wanted>();
}

/// What the hints `precision`, `scale` and `timezone` make of a column's type. A decimal may have
/// more digits than Stowline stores.
DataType hinted_type(PyType type, const JobHints& column);

inline JobHints null_if_empty(const std::string& text) {
  return text.empty() ? JobHints() : JobHints(text);
}

}  // namespace stowline
