#pragma once

// The most that one load takes: a record's size and depth, a table's columns, and the number of
// tables. They keep odd input from using up memory or the stack.

#include <cstddef>

namespace stowline::limits {

inline constexpr std::size_t record_bytes = std::size_t{128} << 20U;
inline constexpr int nesting = 100;
inline constexpr std::size_t columns = 10'000;
inline constexpr std::size_t tables = 1'000;

}  // namespace stowline::limits
