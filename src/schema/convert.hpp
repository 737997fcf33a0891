#pragma once

// Converts a value as its source had it to the type of a column, wherever nothing is lost by that.

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "schema/numbers.hpp"
#include "schema/table.hpp"
#include "schema/value.hpp"

namespace stowline {

/// A value in a column's type. A type uses one field and leaves the others zero, so that cells of
/// one column compare as their values do. It does not own its text.
struct Cell {
  Int128 whole = 0;  ///< Bools, integers, scaled decimals, days and microseconds.
  double real = 0;
  std::string_view text;
  std::partial_ordering operator<=>(const Cell&) const = default;
  bool operator==(const Cell&) const = default;
};

struct Converted {
  Cell cell;
  bool cut = false;      ///< Digits past the microsecond were dropped.
  bool rounded = false;  ///< A declared double column took the nearest double.
};

/// The value in the column's type, or nothing if it would change on the way. The result may point
/// into `scratch` or at the value's text.
std::optional<Converted> convert(const Value& value, const Column& column, std::string& scratch);

/// Whether the package's array of this kind already is the column's array.
bool is_stored_as_is(Kind kind, const Column& column);

Literal to_literal(const Cell& cell, const DataType& type);

/// Reads a literal's or an option's text as a value of `type`. The result may point into `scratch`
/// or at `text`.
std::optional<Cell> parse_cell(std::string_view text, const DataType& type, std::string& scratch);

}  // namespace stowline
