#include "schema/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/letters.hpp"

namespace stowline {
namespace {

// A number as significant digits times a power of ten. Zero has no digits.
struct Digits {
  std::string digits;
  std::int64_t exponent = 0;
  bool operator==(const Digits&) const = default;
};

Digits significant_digits(std::string_view token) {
  Digits number;
  const auto exponent_at = std::min(token.find_first_of("eE"), token.size());
  bool in_fraction = false;
  for (const char c : token.substr(0, exponent_at)) {
    in_fraction = in_fraction || c == '.';
    if (!is_digit(c)) continue;
    if (c != '0' || !number.digits.empty()) number.digits += c;
    if (in_fraction) --number.exponent;
  }
  std::int64_t written = 0;
  for (const char c : token.substr(exponent_at)) {
    // The cap is beyond any record's length, so it changes no answer.
    if (is_digit(c))
      written = std::min<std::int64_t>((written * 10) + (c - '0'), 1'000'000'000'000);
  }
  number.exponent += token.find('-', exponent_at) == std::string_view::npos ? written : -written;
  for (; number.digits.ends_with('0'); ++number.exponent) number.digits.pop_back();
  return number.digits.empty() ? Digits{} : number;
}

Value classify_long_float(std::string_view token) {
  double real = 0;
  if (std::from_chars(token.begin(), token.end(), real).ec != std::errc()) {
    return {.kind = Kind::LongNumber, .text = token};
  }
  const std::string shortest = format_double(real);
  if (shortest == token) return {.kind = Kind::Float, .real = real};
  const Digits written = significant_digits(token);
  constexpr std::size_t most_digits_of_a_double = 767;
  const bool held =
      written == significant_digits(shortest) ||
      (written.digits.size() <= most_digits_of_a_double &&
       written == significant_digits(fmt::format("{:.{}e}", real, written.digits.size() - 1)));
  if (!held) return {.kind = Kind::LongNumber, .text = token};
  return {.kind = Kind::Float, .real = real, .text = token};
}

Value classify_long_integer(std::string_view token, std::size_t digits) {
  std::int64_t integer = 0;
  if (std::from_chars(token.begin(), token.end(), integer).ec == std::errc()) {
    return {.kind = Kind::Integer, .integer = integer};
  }
  return {.kind = digits <= max_decimal_digits ? Kind::BigInteger : Kind::LongNumber,
          .text = token};
}

// A token with the digits that the source wrote. Empty where the shortest spelling has them.
std::string_view with_written_digits(const Value& number, std::string& scratch) {
  constexpr std::size_t digits_always_kept = 15;
  if (number.text.size() <= digits_always_kept) return {};
  const std::string written = significant_digits(number.text).digits;
  if (written == significant_digits(format_double(number.real)).digits) return {};
  return scratch = fmt::format("{:.{}e}", number.real, written.size() - 1);
}

bool is_exponent(std::string_view text) {
  if (text[0] != 'e' && text[0] != 'E') return false;
  text.remove_prefix(1);
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

}  // namespace

std::optional<Value> classify_number(std::string_view token) {
  const bool negative = token.starts_with('-');
  std::size_t at = negative ? 1 : 0;
  std::uint64_t mantissa = 0;
  const auto read_digits = [&] {
    const std::size_t from = at;
    for (; at < token.size() && is_digit(token[at]); ++at) {
      mantissa = (mantissa * 10) + static_cast<unsigned>(token[at] - '0');
    }
    return at - from;
  };

  const std::size_t whole = read_digits();
  if (whole == 0 || (whole > 1 && token[at - whole] == '0')) return std::nullopt;
  if (at == token.size()) {
    if (whole > 18) return classify_long_integer(token, whole);
    const auto integer = static_cast<std::int64_t>(mantissa);
    return Value{.kind = Kind::Integer,
                 .integer = negative ? -integer : integer,
                 .text = negative && integer == 0 ? token : std::string_view()};
  }

  std::size_t fraction = 0;
  if (token[at] == '.') {
    ++at;
    fraction = read_digits();
    if (fraction == 0) return std::nullopt;
  }
  if (at < token.size() && !is_exponent(token.substr(at))) return std::nullopt;

  // Up to 15 digits, both sides of the division are exact doubles, so it rounds correctly.
  static constexpr std::array<double, 15> powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (at < token.size() || whole + fraction > powers.size()) return classify_long_float(token);
  const double real = static_cast<double>(mantissa) / powers[fraction];
  // `format_double` drops trailing zeros, and uses an exponent below 0.0001.
  const bool canonical = (fraction == 1 || token.back() != '0') && (real >= 1e-4 || real == 0);
  return Value{.kind = Kind::Float,
               .real = negative ? -real : real,
               .text = canonical ? std::string_view() : token};
}

std::optional<Value> as_number(const Value& value, std::string& scratch) {
  if (value.kind == Kind::Text || value.kind == Kind::Decimal) return classify_number(value.text);
  if (!is_number(value.kind) || !std::isfinite(value.real)) return std::nullopt;
  // A CSV file may have spelled it `1.234` or `1.234,5`.
  Value number = value;
  if (value.kind == Kind::Integer ? value.text != "-0" : !classify_number(value.text))
    number.text = value.kind == Kind::Float ? with_written_digits(value, scratch) : "";
  return number;
}

DigitCounts count_digits(std::string_view token) {
  const Digits number = significant_digits(token);
  return {std::max<std::int64_t>(std::ssize(number.digits) + number.exponent, 0),
          std::max<std::int64_t>(-number.exponent, 0)};
}

Value decimal_value(std::string_view token, std::string& scratch) {
  const DigitCounts digits = count_digits(token);
  if (digits.whole + digits.fraction > max_decimal_digits)
    return {.kind = Kind::LongNumber, .text = token};
  if (token.find_first_of("eE") == std::string_view::npos)
    return {.kind = Kind::Decimal, .text = token};
  const auto scale = static_cast<int>(digits.fraction);
  return {.kind = Kind::Decimal,
          .text = scratch =
              format_decimal(scale_exactly(token, max_decimal_digits, scale).value(), scale)};
}

std::optional<Int128> scale_exactly(std::string_view token, int precision, int scale) {
  const Digits number = significant_digits(token);
  if (number.digits.empty()) return 0;
  const std::int64_t zeros = number.exponent + scale;
  if (zeros < 0 || std::ssize(number.digits) + zeros > precision) return std::nullopt;
  Int128 scaled = 0;
  for (const char c : number.digits) scaled = (scaled * 10) + (c - '0');
  for (std::int64_t i = 0; i < zeros; ++i) scaled *= 10;
  return token.starts_with('-') ? -scaled : scaled;
}

std::string format_double(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  const double size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 32> buffer{};
  const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, style).ptr);
  if (plain && text.find('.') == std::string::npos) text += ".0";
  return text;
}

std::string format_decimal(Int128 scaled, int scale) {
  std::string text = fmt::format("{:0{}}", scaled < 0 ? -scaled : scaled, scale + 1);
  if (scale > 0) text.insert(text.size() - static_cast<std::size_t>(scale), ".");
  return scaled < 0 ? '-' + text : text;
}

}  // namespace stowline
