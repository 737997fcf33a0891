#pragma once

// Reads and writes numbers without losing a digit.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "schema/value.hpp"

namespace stowline {

__extension__ using Int128 = __int128;

/// Reads a number in JSON's syntax and finds the narrowest kind that holds it. A double holds a
/// number when it prints back as the same digits: `0.1` and `0.10000000000000001`, but not
/// `12345678901234567.1`.
std::optional<Value> classify_number(std::string_view token);

/// A finite number, or a string that is one in JSON's syntax, so not `007` or `+5`. The result has
/// one of the kinds of `classify_number`, and is spelled in JSON's syntax too, perhaps in
/// `scratch`.
std::optional<Value> as_number(const Value& value, std::string& scratch);

/// Whether a double keeps every digit of the integer and tells it from its neighbours.
constexpr bool double_holds(std::int64_t integer) {
  constexpr std::int64_t limit = std::int64_t{1} << 53U;
  return integer >= -limit && integer <= limit;
}

/// The fewest digits before and after the point that hold a number.
struct DigitCounts {
  std::int64_t whole = 0;
  std::int64_t fraction = 0;
};

// These three take tokens that `classify_number` accepts.
DigitCounts count_digits(std::string_view token);
/// A value that its source calls a decimal. One with too many digits for any is a long number.
/// The result has no exponent, which the engine's cast does not always read, and may point into
/// `scratch`.
Value decimal_value(std::string_view token, std::string& scratch);
/// The number times 10^scale, if that is a whole number of at most `precision` digits.
std::optional<Int128> scale_exactly(std::string_view token, int precision, int scale);

/// The shortest text that reads back as the same double, spelled as Python and JSON do: `1.0`.
std::string format_double(double value);
std::string format_decimal(Int128 scaled, int scale);

}  // namespace stowline
