#include "normalize/path_watch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "stowline/error.hpp"

namespace stowline {

void PathWatch::add(Rule rule) {
  const std::scoped_lock lock(mutex_);
  unmet_.push_back(std::move(rule));
}

void PathWatch::see(const std::string& path, SeenField field) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(unmet_, [&](const Rule& rule) {
    return rule.names.contains(field.route.stored_name) ||
           field.route.reached_by(rule.path) == Reach::Names;
  });
  // The keys of a map may be countless.
  if (!unmet_.empty() && seen_.size() < limits::columns) seen_.try_emplace(path, std::move(field));
}

// Only the first key that matches nothing is compared, and only with the keys in its place.
std::optional<std::string> PathWatch::misspelt_field(const std::string& path) const {
  std::vector<std::string> typed = split(replace_all(path, "__", "."), ".");
  std::string missed;
  std::set<std::string_view> parents;
  while (parents.empty() && !typed.empty()) {
    missed = std::move(typed.back());
    typed.pop_back();
    if (typed.empty()) parents.insert("");
    const std::string start = fmt::to_string(fmt::join(typed, "."));
    for (const auto& [field_path, field] : seen_) {
      if (!typed.empty() && field.route.reached_by(start) == Reach::Names)
        parents.insert(field_path);
    }
  }

  std::vector<std::string_view> keys;
  std::map<std::string_view, std::string> paths;
  for (const auto& [field_path, field] : seen_) {
    if (field.is_hidden || !parents.contains(field.parent)) continue;
    const std::size_t start = field.parent.empty() ? 0 : field.parent.size() + 1;
    paths.try_emplace(keys.emplace_back(std::string_view(field_path).substr(start)), field_path);
  }
  const auto key = likely_meant(missed, keys);
  return key ? std::optional(paths.at(*key)) : std::nullopt;
}

std::optional<std::string> PathWatch::field_at_other_depth(std::string_view path,
                                                           std::vector<std::string> loaded) const {
  while (path.starts_with("*.")) path.remove_prefix(2);
  for (const auto& [field_path, field] : seen_) loaded.push_back(field_path);
  const std::string ending = "." + ascii_lower(path);
  const auto found = std::ranges::find_if(loaded, [&](const std::string& field_path) {
    const auto field = seen_.find(field_path);
    return (field == seen_.end() || !field->second.is_hidden) &&
           ("." + ascii_lower(field_path)).ends_with(ending);
  });
  return found == loaded.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> PathWatch::warnings(const std::vector<std::string>& loaded) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> lines;
  for (const Rule& rule : unmet_) {
    auto meant = misspelt_field(rule.path);
    if (!meant) meant = field_at_other_depth(rule.path, loaded);
    if (!meant && (!rule.expects_a_field || seen_.empty())) continue;
    lines.push_back(fmt::format("{} names {}, which matches no field{}", rule.option,
                                shown(rule.path),
                                meant ? "; the nearest field is " + shown(*meant) : ""));
  }
  return lines;
}

}  // namespace stowline
