#pragma once

// One value as it was read, before any column's type is chosen.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "schema/data_type.hpp"

namespace stowline {

/// What a value was in its source. Packages store these by name.
enum class Kind : std::uint8_t {
  Bool,
  Integer,     ///< Fits 64 bits.
  BigInteger,  ///< Fits 38 digits.
  Float,       ///< Has a fraction or an exponent, and a double holds it.
  LongNumber,  ///< A number that none of the above holds.
  Text,
  DateText,       ///< A string that is an ISO date.
  TimestampText,  ///< A string that is an ISO timestamp.
  Json,           ///< An object or a list that is kept whole.
  // Sources with types of their own have these too.
  Date,
  Time,
  Timestamp,
  LocalTimestamp,  ///< Of a type that has no zone.
  Decimal,
  Binary,
  Nested,     ///< A list or a struct that is stored as one. Its spelling is JSON.
  Ambiguous,  ///< A CSV cell that reads two ways, such as `03/04/2026` or `1,234`.
};
inline constexpr std::size_t kind_count = 17;

/// One non-null value of a source. It does not own its text.
struct Value {
  Kind kind = Kind::Text;
  /// The bool, the integer, days for a date, or microseconds for a time or a timestamp.
  std::int64_t integer = 0;
  double real = 0;
  /// The value itself where `is_held_as_text`. For other kinds it is the source's spelling, and
  /// empty wherever the typed value gives that spelling back.
  std::string_view text;
  bool cut = false;  ///< It had digits past the microsecond.
};

constexpr bool is_held_as_text(Kind kind) {
  return kind == Kind::Text || kind == Kind::BigInteger || kind == Kind::LongNumber ||
         kind == Kind::Json || kind >= Kind::Decimal;
}

constexpr bool is_string(Kind kind) {
  return kind == Kind::Text || kind == Kind::DateText || kind == Kind::TimestampText ||
         kind == Kind::Ambiguous;
}
constexpr bool is_date(Kind kind) {
  return kind == Kind::Date || kind == Kind::DateText;
}
constexpr bool is_timestamp(Kind kind) {
  return kind == Kind::Timestamp || kind == Kind::LocalTimestamp || kind == Kind::TimestampText;
}

constexpr bool is_number(Kind kind) {
  return kind == Kind::Integer || kind == Kind::BigInteger || kind == Kind::Float ||
         kind == Kind::LongNumber || kind == Kind::Decimal;
}

std::string_view name_of(Kind kind);
std::optional<Kind> kind_named(std::string_view name);

/// The type that holds every value of a kind; for a decimal, most values.
DataType natural_type(Kind kind);

/// The value as its source wrote it. The result may point into `scratch`.
std::string_view spelling_of(const Value& value, std::string& scratch);

/// The value as JSON: what JSON has no form for is a string, and NaN is null.
std::string_view json_of(const Value& value, std::string& scratch);
/// The value for a message: a string in quotes, anything else bare.
std::string describe(const Value& value);

/// The slow half of `classify_string`, for text that starts as a date does.
Value classify_long_string(std::string_view text);

/// A string, recognised as a date or timestamp where it is one.
inline Value classify_string(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') return {.text = text};
  return classify_long_string(text);
}

}  // namespace stowline
