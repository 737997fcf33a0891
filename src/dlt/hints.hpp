#pragma once

// dlt's schema is JSON, in which the properties of a table or a column are called hints. The
// normalize step (job_schema.hpp) and the load step (stored_schema.hpp) both read them with these,
// so that the two agree on what a hint means.

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "destination/dlt_table.hpp"
#include "dlt/coercion.hpp"

namespace stowline {

/// JSON that keeps the order of its keys, which for columns is the table's.
using JobHints = nlohmann::ordered_json;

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
