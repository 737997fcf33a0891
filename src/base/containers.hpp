#pragma once

// Small helpers for the standard containers.

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace stowline {

template <class Range, class Item>
bool contains(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

/// Appends `item` unless it is there: a small set that keeps the order of first appearance.
template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (!contains(items, item)) items.push_back(item);
}

/// The first item whose `member` equals `key`, or null.
template <class Range, class Member, class Key>
auto* find_by(Range& range, Member member, const Key& key) {
  const auto found = std::ranges::find(range, key, member);
  return found == std::end(range) ? nullptr : &*found;
}

/// Lambdas as one visitor for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class Value>
const Value& at_or_empty(const std::map<std::string, Value>& values, const std::string& key) {
  static const Value empty;
  const auto found = values.find(key);
  return found == values.end() ? empty : found->second;
}

}  // namespace stowline
