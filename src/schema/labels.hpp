#pragma once

// What the key and the value of a label may hold, for tables and for jobs alike.

#include <algorithm>
#include <string_view>

#include "base/letters.hpp"
#include "base/text.hpp"

namespace stowline {

/// Letters outside ASCII are allowed, and left for the warehouse to judge.
inline bool is_label_letter(char c) {
  return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
}

inline bool is_label_text(std::string_view text) {
  const auto is_allowed = [](char c) {
    return is_label_letter(c) || is_digit(c) || c == '_' || c == '-';
  };
  return is_utf8(text) && letters_in(text) <= 63 && std::ranges::all_of(text, is_allowed);
}

}  // namespace stowline
