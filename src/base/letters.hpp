#pragma once

// The characters of UTF-8 text, one at a time.

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace stowline {

/// For ASCII's digits only, whatever the locale.
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Whether a byte belongs to the same character as the one before it.
constexpr bool continues_letter(char c) {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

/// The number of characters.
inline std::int64_t letters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return !continues_letter(c); });
}

struct Utf8Letter {
  /// Negative for a byte that is not UTF-8.
  std::int32_t code = -1;
  std::size_t bytes = 1;
};

/// The text must not be empty.
inline Utf8Letter first_letter(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
  if (length <= 0) return {};
  return {.code = code, .bytes = static_cast<std::size_t>(length)};
}

}  // namespace stowline
