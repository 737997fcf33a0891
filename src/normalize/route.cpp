#include "normalize/route.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace stowline {
namespace {

constexpr char between_keys = '\x1F';

Reach reach_of(std::string_view path, std::string_view route) {
  for (; !path.starts_with('*'); path.remove_prefix(1), route.remove_prefix(1)) {
    if (route.empty())
      return path.empty() ? Reach::Names : path[0] == '.' ? Reach::GoesThrough : Reach::Misses;
    if (path.empty() || (path[0] != route[0] && (path[0] != '.' || route[0] != between_keys)))
      return Reach::Misses;
  }
  Reach furthest = Reach::Misses;
  for (std::size_t run = 0; run <= std::min(route.find(between_keys), route.size()); ++run)
    furthest = std::max(furthest, reach_of(path.substr(1), route.substr(run)));
  return furthest;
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
