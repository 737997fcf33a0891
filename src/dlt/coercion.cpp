#include "dlt/coercion.hpp"

#include <array>
#include <cmath>

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "dlt/python_text.hpp"
#include "formats/json/dlt_marks.hpp"
#include "schema/calendar.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

using IsoForm = IsoReading::Form;

Coerced fitting(const Value& value) {
  return {.outcome = Coerced::Outcome::Fits, .value = value};
}
Coerced variant_if(bool is_surely_refused) {
  return {.outcome = is_surely_refused ? Coerced::Outcome::Variant : Coerced::Outcome::Declined};
}
Coerced into_variant() {
  return variant_if(true);
}
Coerced declined_value() {
  return variant_if(false);
}

bool is_python_number(PyType type) {
  return type == PyType::Bigint || type == PyType::Double || type == PyType::Decimal ||
         type == PyType::Wei;
}

// Python's `str`, or its JSON encoder where that has a spelling.
std::string_view python_spelling(const PyValue& given, std::string& scratch) {
  const Value& value = given.value;
  if (given.is_hex) return scratch = "0x" + to_hex(value.text);
  if (value.kind == Kind::Bool) return value.integer != 0 ? "True" : "False";
  if (value.kind == Kind::Float) return scratch = format_double(value.real);
  if (value.kind == Kind::Timestamp && value.text.empty())
    return scratch = format_timestamp(value.integer, 'T', "+00:00");
  return spelling_of(value, scratch);
}

Coerced as_dlt_bool(const PyValue& given, std::string& scratch) {
  if (given.type == PyType::Bool) return fitting(given.value);
  const auto truth = [](bool is_true) {
    return fitting({.kind = Kind::Bool, .integer = is_true ? 1 : 0});
  };
  const std::string_view text = python_spelling(given, scratch);
  if (given.type == PyType::Text) {
    const std::string word = ascii_lower(text.substr(0, 6));
    if (contains(std::array{"yes", "true", "t", "y", "1"}, word)) return truth(true);
    return contains(std::array{"no", "false", "f", "n", "0"}, word) ? truth(false) : into_variant();
  }
  if (!is_python_number(given.type)) return into_variant();
  const Int128 whole = scale_exactly(text, 1, 0).value_or(-1);
  return whole == 0 || whole == 1 ? truth(whole == 1) : declined_value();
}

Coerced as_dlt_bigint(const PyValue& given, const DataType& stored, std::string& scratch) {
  std::optional<Int128> whole = given.value.integer;
  if (given.type == PyType::Text) {
    const std::string_view text = python_spelling(given, scratch);
    const auto number = classify_number(text);
    if (!number || number->kind != Kind::Integer) return variant_if(!may_be_python_integer(text));
    whole = number->integer;
  } else if (!is_python_number(given.type)) {
    return into_variant();
  } else if (given.value.kind == Kind::Float) {
    const double real = given.value.real;
    if (!(std::abs(real) < 1e19)) return declined_value();
    if (real != std::floor(real)) return into_variant();
    whole = static_cast<Int128>(real);
  } else if (given.value.kind != Kind::Integer) {
    const DigitCounts digits = count_digits(given.value.text);
    if (digits.fraction > 0) return variant_if(digits.whole < 20);
    whole = scale_exactly(given.value.text, 19, 0);
  }
  const Int128 limit = Int128{1} << ((stored.precision > 0 ? stored.precision : 64) - 1);
  if (!whole || *whole < -limit || *whole >= limit) return declined_value();
  return fitting({.kind = Kind::Integer, .integer = static_cast<std::int64_t>(*whole)});
}

Coerced as_dlt_double(const PyValue& given, std::string& scratch) {
  if (given.value.kind == Kind::Float)
    return fitting({.kind = Kind::Float, .real = given.value.real});
  if (given.type != PyType::Text && !is_python_number(given.type)) return into_variant();
  const std::string_view text = python_spelling(given, scratch);
  const auto number = classify_number(text);
  if (!number) return variant_if(!may_be_python_number(text));
  if (number->kind == Kind::Float) return fitting({.kind = Kind::Float, .real = number->real});
  if (number->kind != Kind::Integer || !double_holds(number->integer) || text == "-0")
    return declined_value();
  return fitting({.kind = Kind::Float, .real = static_cast<double>(number->integer)});
}

Coerced as_dlt_decimal(const PyValue& given, const DataType& stored, std::string& scratch) {
  if (given.type != PyType::Text && !is_python_number(given.type)) return into_variant();
  const std::string_view text = python_spelling(given, scratch);
  if (!classify_number(text)) return variant_if(!may_be_python_number(text));
  const auto scaled = scale_exactly(text, stored.precision, stored.scale);
  // dlt writes the exponent into SQL, where it makes a double, which holds 15 digits.
  const bool is_rounded =
      text.find_first_of("eE") != std::string_view::npos && !scale_exactly(text, 15, stored.scale);
  if (!scaled || is_rounded) return declined_value();
  return fitting({.kind = Kind::Decimal, .text = scratch = format_decimal(*scaled, stored.scale)});
}

Coerced as_dlt_binary(const PyValue& given, std::string& scratch) {
  if (given.type == PyType::Binary) return fitting(given.value);
  if (given.type != PyType::Text) return variant_if(given.type != PyType::Bigint);
  const std::string text(python_spelling(given, scratch));
  const bool is_hex = text.starts_with("0x");
  if (auto bytes = is_hex ? from_hex(text.substr(2)) : from_base64(text))
    return fitting({.kind = Kind::Binary, .text = scratch = std::move(*bytes)});
  // Python passes over spaces in hex, and over stray bits and padding in base64.
  return variant_if(text.find_first_of(is_hex ? " \t\n\v\f\r" : "=") == std::string::npos);
}

Coerced as_dlt_json(const PyValue& given, std::string& scratch) {
  if (given.type == PyType::Json) return fitting(given.value);
  if (given.type != PyType::Text) return into_variant();
  const std::string text(python_spelling(given, scratch));
  auto json = respelled_json(text, JsonWriter::Orjson);
  if (!json) return into_variant();
  // What becomes of a scalar depends on the format of dlt's own files.
  if (!json->starts_with('{') && !json->starts_with('[')) return declined_value();
  return fitting({.kind = Kind::Json, .text = scratch = std::move(*json)});
}

Coerced moment_from_seconds(std::string_view seconds) {
  if (!classify_number(seconds)) return variant_if(!may_be_python_number(seconds));
  const DigitCounts digits = count_digits(seconds);
  // Milliseconds since 1970 lie past the year 9999, which Python refuses.
  if (digits.whole > 12) return variant_if(digits.whole < 16);
  // A double tells microseconds apart only up to here.
  const auto micros = scale_exactly(seconds, 18, 6);
  if (!micros || !is_storable_moment(static_cast<std::int64_t>(*micros)) ||
      (digits.fraction > 0 && std::abs(static_cast<double>(*micros)) > 4e15))
    return declined_value();
  return fitting({.integer = static_cast<std::int64_t>(*micros)});
}

// The value has the microseconds since 1970 in UTC, and no kind yet.
Coerced as_dlt_moment(const PyValue& given, std::string& scratch) {
  const Value& value = given.value;
  if (is_timestamp(value.kind)) return fitting({.integer = value.integer});
  if (is_date(value.kind)) return fitting({.integer = value.integer * micros_per_day});
  if (given.type == PyType::Bigint || given.type == PyType::Double)
    return moment_from_seconds(python_spelling(given, scratch));
  if (given.type != PyType::Text) return into_variant();
  const IsoReading iso = read_iso(value.text);
  if (iso.form == IsoForm::None) return moment_from_seconds(value.text);
  if (iso.form == IsoForm::Date || iso.form == IsoForm::Timestamp)
    return fitting({.integer = iso.micros});
  return variant_if(iso.form == IsoForm::Time);
}

Coerced as_dlt_time(const PyValue& given, std::string& scratch) {
  if (given.type == PyType::Time) return fitting({.integer = given.value.integer});
  if (given.type != PyType::Text) return into_variant();
  const IsoReading iso = read_iso(python_spelling(given, scratch));
  if (iso.form == IsoForm::Time) return fitting({.integer = iso.micros});
  return variant_if(iso.form != IsoForm::Unknown && iso.form != IsoForm::UnknownPart);
}

Coerced in_ticks(Coerced moment, Kind kind, std::int64_t tick) {
  if (moment.outcome != Coerced::Outcome::Fits) return moment;
  if (moment.value.integer % tick != 0) return declined_value();
  return fitting({.kind = kind, .integer = moment.value.integer / (kind == Kind::Date ? tick : 1)});
}

// What does not parse stays text, with its mark.
bool python_may_decode(DltMark mark, std::string_view text) {
  switch (mark) {
    case DltMark::Decimal:
    case DltMark::Wei: return may_be_python_number(text);
    case DltMark::Datetime:
    case DltMark::Date:
    case DltMark::Time: return text.substr(0, 2).find_first_of("0123456789") != std::string::npos;
    case DltMark::Uuid: return text.size() >= 32;
    case DltMark::Hex:
      return text.find_first_not_of("0123456789abcdefABCDEFxX \t\n\v\f\r") == std::string::npos;
    case DltMark::Base64: return true;
    case DltMark::Unused: break;
  }
  return false;
}

bool is_within_five_years(const Value& number) {
  static const auto now = static_cast<double>(now_micros()) / micros_per_second;
  const double seconds =
      number.kind == Kind::Float ? number.real : static_cast<double>(number.integer);
  return std::abs(seconds - now) <= 5 * 31'536'000.0;
}

}  // namespace

std::string_view name_of(PyType type) {
  return type == PyType::Wei ? "wei" : name_of(static_cast<TypeName>(type));
}

std::optional<PyType> py_type_named(std::string_view name) {
  for (int type = 0; type <= static_cast<int>(PyType::Wei); ++type) {
    if (name == name_of(static_cast<PyType>(type))) return static_cast<PyType>(type);
  }
  return std::nullopt;
}

PyValue python_value(const Value& packed, std::string& scratch) {
  if (packed.kind == Kind::Ambiguous) {
    const DltMark mark = dlt_mark_of(packed.text).value();
    const std::string_view text = packed.text.substr(dlt_mark_size);
    if (const auto value = read_dlt_marked(mark, text, scratch)) {
      if (mark == DltMark::Hex) return {.type = PyType::Binary, .value = *value, .is_hex = true};
      return {.type = mark == DltMark::Wei ? PyType::Wei : PyType::Decimal, .value = *value};
    }
    if (python_may_decode(mark, text))
      fail(ErrorKind::Data, "only dlt can read the typed value {}", shown(text));
    return {.value = {.text = packed.text}};
  }
  if (packed.kind == Kind::LongNumber || packed.kind == Kind::Nested)
    fail(ErrorKind::Data, "only dlt can read the value {}", describe(packed));
  if (is_string(packed.kind)) return {.value = packed};
  if (packed.kind == Kind::BigInteger) return {.type = PyType::Bigint, .value = packed};
  return {.type = static_cast<PyType>(natural_type(packed.kind).name), .value = packed};
}

void require_known_detection(std::string_view name) {
  if (!contains(std::array{"timestamp", "iso_timestamp", "iso_date", "large_integer",
                           "hexbytes_to_text", "wei_to_double"},
                name))
    fail(ErrorKind::Data, "the type detection {} is unknown", shown(name));
}

std::optional<PyType> detected_type(const PyValue& value,
                                    const std::vector<std::string>& detections) {
  std::string scratch;
  const Kind kind = value.value.kind;
  const IsoForm iso =
      value.type == PyType::Text ? read_iso(python_spelling(value, scratch)).form : IsoForm::None;
  for (const std::string& name : detections) {
    if (name.starts_with("iso_") &&
        (iso == IsoForm::Unknown || (iso == IsoForm::UnknownPart && name == "iso_date")))
      return std::nullopt;
    if (name == "iso_timestamp" && iso == IsoForm::Timestamp) return PyType::Timestamp;
    if (name == "iso_date" && iso == IsoForm::Date) return PyType::Date;
    if (name == "timestamp" && (kind == Kind::Integer || kind == Kind::Float) &&
        is_within_five_years(value.value))
      return PyType::Timestamp;
    if (name == "large_integer" && kind == Kind::BigInteger && !value.value.text.starts_with('-'))
      return PyType::Wei;
    if (name == "hexbytes_to_text" && value.is_hex) return PyType::Text;
    if (name == "wei_to_double" && value.type == PyType::Wei) return PyType::Double;
  }
  return value.type;
}

Coerced coerce(const PyValue& value, const CoercionTarget& target, std::string& scratch) {
  switch (target.type) {
    case PyType::Text: return fitting({.text = python_spelling(value, scratch)});
    case PyType::Bigint: return as_dlt_bigint(value, target.stored, scratch);
    case PyType::Double: return as_dlt_double(value, scratch);
    case PyType::Bool: return as_dlt_bool(value, scratch);
    case PyType::Date: return in_ticks(as_dlt_moment(value, scratch), Kind::Date, micros_per_day);
    case PyType::Time: return in_ticks(as_dlt_time(value, scratch), Kind::Time, target.tick);
    case PyType::Timestamp:
      return in_ticks(as_dlt_moment(value, scratch),
                      target.stored.zoneless ? Kind::LocalTimestamp : Kind::Timestamp, target.tick);
    case PyType::Binary: return as_dlt_binary(value, scratch);
    case PyType::Json: return as_dlt_json(value, scratch);
    case PyType::Decimal:
    case PyType::Wei: break;
  }
  return as_dlt_decimal(value, target.stored, scratch);
}

}  // namespace stowline
