#include "formats/json/json_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace stowline {

void append_json_number(std::string& json, double number, JsonWriter writer) {
  if (!std::isfinite(number)) {
    json += "null";
    return;
  }
  std::array<char, 32> buffer{};
  const std::string_view shortest(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), std::abs(number), std::chars_format::scientific)
          .ptr);
  const std::string_view mantissa = shortest.substr(0, shortest.find('e'));
  const int exponent = std::stoi(std::string(shortest.substr(mantissa.size() + 1)));
  const bool is_orjson = writer == JsonWriter::Orjson;
  std::string digits(mantissa);
  std::erase(digits, '.');
  if (std::signbit(number)) json += '-';
  if (exponent < (is_orjson ? -5 : -6) || exponent >= (is_orjson ? 16 : 21)) {
    json += fmt::format("{}e{}{}", mantissa, is_orjson && exponent > 0 ? "+" : "", exponent);
  } else if (exponent < 0) {
    json.append("0.").append(static_cast<std::size_t>(-exponent) - 1, '0').append(digits);
  } else {
    const std::size_t whole = static_cast<std::size_t>(exponent) + 1;
    digits.resize(std::max(digits.size(), whole + 1), '0');
    json += digits.insert(whole, ".");
  }
}

}  // namespace stowline
