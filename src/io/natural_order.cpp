#include "io/natural_order.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/letters.hpp"

namespace stowline {
namespace {

// Removes the digits at the start of `text`, and returns them without their leading zeros.
std::string_view take_numeral(std::string_view& text) {
  while (text.starts_with('0')) text.remove_prefix(1);
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

// A name's first few characters as a number, with each numeral's length before its digits. Where
// two of these differ, they are in the natural order of their names.
std::uint64_t natural_key(std::string_view name) {
  std::uint64_t key = 0;
  unsigned bits_left = 64;
  const auto put = [&](std::uint64_t value, unsigned bits) {
    if (bits > bits_left) {
      value >>= bits - bits_left;
      bits = bits_left;
    }
    bits_left -= bits;
    key |= value << bits_left;
  };
  while (!name.empty() && bits_left > 0) {
    if (is_digit(name.front())) {
      const std::string_view digits = take_numeral(name);
      put('0', 8);
      put(digits.size(), 12);
      for (const char digit : digits) put(digit - '0', 4);
    } else {
      put(static_cast<unsigned char>(name.front()), 8);
      name.remove_prefix(1);
    }
  }
  return key;
}

// The length of the start that two names share, short of any numeral that may go on.
std::size_t shared_start(std::string_view left, std::string_view right) {
  auto same = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  while (same > 0 && is_digit(left[same - 1])) --same;
  return same;
}

}  // namespace

bool precedes_naturally(std::string_view left, std::string_view right) {
  const std::size_t same = shared_start(left, right);
  std::string_view a = left.substr(same);
  std::string_view b = right.substr(same);
  const auto rank = [](char c) { return c == '/' ? -1 : int{static_cast<unsigned char>(c)}; };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a.front()) && is_digit(b.front())) {
      const std::string_view x = take_numeral(a);
      const std::string_view y = take_numeral(b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
    } else if (a.front() != b.front()) {
      return rank(a.front()) < rank(b.front());
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? left < right : a.empty();
}

std::vector<std::string_view> in_natural_order(const std::vector<std::string>& names) {
  if (names.empty()) return {};
  std::string_view start = names.front();
  for (const std::string& name : names) start = start.substr(0, shared_start(start, name));
  struct Keyed {
    std::uint64_t key = 0;
    std::string_view name;
  };
  std::vector<Keyed> keyed(names.size());
  std::ranges::transform(names, keyed.begin(), [&](std::string_view name) {
    return Keyed{.key = natural_key(name.substr(start.size())), .name = name};
  });
  std::ranges::sort(keyed, [](const Keyed& left, const Keyed& right) {
    return left.key != right.key ? left.key < right.key : precedes_naturally(left.name, right.name);
  });
  std::vector<std::string_view> sorted(names.size());
  std::ranges::transform(keyed, sorted.begin(), &Keyed::name);
  return sorted;
}

}  // namespace stowline
