#include "normalize/route.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace stowline {
namespace {

constexpr char between_keys = '\x1F';

// Follows every reading of the stars at once, as trying them in turn can take for ever.
Reach reach_of(std::string_view path, std::string_view route) {
  // How much of the path can match what was read of the route, in rising order.
  std::vector<std::size_t> matched;
  const auto add = [&](std::size_t length) {
    if (!matched.empty() && length <= matched.back()) return;
    matched.push_back(length);
    while (length < path.size() && path[length] == '*') matched.push_back(++length);
  };
  add(0);
  std::vector<std::size_t> before;
  for (const char letter : route) {
    before.swap(matched);
    matched.clear();
    for (const std::size_t length : before) {
      if (length == path.size()) continue;
      if (path[length] == '*') {
        if (letter != between_keys) add(length);
      } else if (path[length] == letter || (path[length] == '.' && letter == between_keys)) {
        add(length + 1);
      }
    }
    if (matched.empty()) return Reach::Misses;
  }
  if (matched.back() == path.size()) return Reach::Names;
  const auto goes_on = [&](std::size_t length) { return path[length] == '.'; };
  return std::ranges::any_of(matched, goes_on) ? Reach::GoesThrough : Reach::Misses;
}

}  // namespace

Route Route::then(std::string_view key, std::string_view column) const {
  const std::string joint = as_columns.empty() ? "" : std::string(1, between_keys);
  return {.as_written = as_written + joint + std::string(key),
          .as_columns = as_columns + joint + replace_all(column, "__", {&between_keys, 1})};
}

Reach Route::reached_by(std::string_view path) const {
  const std::string dotted = replace_all(path, "__", ".");
  return std::max({reach_of(path, as_written), reach_of(dotted, as_columns),
                   reach_of(dotted, replace_all(stored_name, "__", {&between_keys, 1}))});
}

}  // namespace stowline
