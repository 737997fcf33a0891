#pragma once

// Ids and sequence numbers often come as strings of digits, where the order of text puts "9" after
// "10". This orders them as the numbers that they are, at any length.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "base/letters.hpp"
#include "schema/convert.hpp"

namespace stowline {

inline bool is_digit_string(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// A cell that compares as the number in `digits` does, and points into it.
inline Cell number_rank(std::string_view digits) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return {.whole = std::ssize(digits), .text = digits};
}

/// The same order as terms of an ORDER BY in the engine. `way` is ASC or DESC, and `nulls` is FIRST
/// or LAST.
inline std::string number_order_sql(std::string_view column, std::string_view way,
                                    std::string_view nulls) {
  return fmt::format("length(ltrim({0}, '0')) {1} NULLS {2}, ltrim({0}, '0') {1}", column, way,
                     nulls);
}

}  // namespace stowline
