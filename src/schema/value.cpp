#include "schema/value.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "schema/calendar.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

constexpr std::array<std::string_view, kind_count> kind_names = {
    "bool",   "integer",   "big_integer",     "float",   "long_number",
    "text",   "date_text", "timestamp_text",  "json",    "date",
    "time",   "timestamp", "local_timestamp", "decimal", "binary",
    "nested", "ambiguous"};

}  // namespace

std::string_view name_of(Kind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) return std::nullopt;
  return static_cast<Kind>(found - kind_names.begin());
}

DataType natural_type(Kind kind) {
  switch (kind) {
    case Kind::Bool: return DataType::of(TypeName::Bool);
    case Kind::Integer: return DataType::of(TypeName::Bigint);
    case Kind::BigInteger: return DataType::decimal(max_decimal_digits, 0);
    case Kind::Float: return DataType::of(TypeName::Double);
    case Kind::Date:
    case Kind::DateText: return DataType::of(TypeName::Date);
    case Kind::Time: return DataType::of(TypeName::Time);
    case Kind::Timestamp:
    case Kind::TimestampText: return DataType::of(TypeName::Timestamp);
    case Kind::LocalTimestamp: return DataType::zoneless_timestamp();
    case Kind::Decimal: return DataType::decimal(max_decimal_digits, 9);
    case Kind::Binary: return DataType::of(TypeName::Binary);
    case Kind::Nested:
    case Kind::Json: return DataType::of(TypeName::Json);
    case Kind::Ambiguous:
    case Kind::LongNumber:
    case Kind::Text: break;
  }
  return DataType::of(TypeName::Text);
}

std::string_view spelling_of(const Value& value, std::string& scratch) {
  if (value.kind == Kind::Binary) return scratch = to_base64(value.text);
  if (is_held_as_text(value.kind) || !value.text.empty()) return value.text;
  switch (value.kind) {
    case Kind::Bool: return value.integer != 0 ? "true" : "false";
    case Kind::Float: return scratch = format_double(value.real);
    case Kind::Date:
    case Kind::DateText: return scratch = format_date(value.integer);
    case Kind::Time: return scratch = format_time(value.integer);
    case Kind::LocalTimestamp: return scratch = format_timestamp(value.integer, 'T', "");
    case Kind::Timestamp:
    case Kind::TimestampText: return scratch = format_timestamp(value.integer, 'T', "Z");
    default: return scratch = std::to_string(value.integer);
  }
}

std::string_view json_of(const Value& value, std::string& scratch) {
  if (value.kind == Kind::Json || value.kind == Kind::Nested) return value.text;
  if (value.kind == Kind::Bool) return value.integer != 0 ? "true" : "false";
  if (!is_number(value.kind)) return scratch = json_quoted(spelling_of(value, scratch));
  const auto number = as_number(value, scratch);
  return number ? spelling_of(*number, scratch) : "null";
}

std::string describe(const Value& value) {
  std::string scratch;
  const std::string quoted = shown(spelling_of(value, scratch));
  return is_string(value.kind) ? quoted : quoted.substr(1, quoted.size() - 2);
}

Value classify_long_string(std::string_view text) {
  if (text.size() == 10) {
    if (const auto days = parse_date(text)) return {.kind = Kind::DateText, .integer = *days};
  } else if (const auto moment = parse_timestamp(text)) {
    const bool canonical = text.size() == 20 && text[10] == 'T' && text[19] == 'Z';
    return {.kind = Kind::TimestampText,
            .integer = moment->micros,
            .text = canonical ? std::string_view() : text,
            .cut = moment->cut};
  }
  return {.text = text};
}

}  // namespace stowline
