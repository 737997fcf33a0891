#include "normalize/hiding_rules.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>

#include "base/environment.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

using Reach = HidingRules::Reach;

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

bool has_hash_hint(const Named<ColumnHint>& columns) {
  return std::ranges::any_of(columns, [](const auto& column) { return column.second.hash; });
}

}  // namespace

bool hides_fields(const TableOptions& options) {
  return !options.select.empty() || !options.exclude.empty() || has_hash_hint(options.columns) ||
         std::ranges::any_of(options.nested_hints,
                             [](const auto& table) { return has_hash_hint(table.second.columns); });
}

Route Route::then(std::string_view key, std::string_view column) const {
  const std::string joint = as_columns.empty() ? "" : std::string(1, between_keys);
  return {.as_written = as_written + joint + std::string(key),
          .as_columns = as_columns + joint + replace_all(column, "__", {&between_keys, 1})};
}

HidingRules::HidingRules(const TableOptions& options)
    : selected_(options.select), excluded_(options.exclude) {
  for (const auto& [path, name] : options.rename) renamed_paths_.push_back(path);
  const NameResolver names(options);
  const auto add_hashed = [&](const std::string& list, const Named<ColumnHint>& columns) {
    for (const auto& [spelling, hint] : columns) {
      if (!hint.hash) continue;
      hashed_paths_.push_back(list.empty() ? spelling : fmt::format("{}.{}", list, spelling));
      for (const std::string& table : list.empty() ? std::vector{list} : names.readings(list)) {
        for (const std::string& column : names.readings(spelling, list))
          hashed_names_.emplace(join_names(table, column), hashed_paths_.back());
      }
    }
  };
  add_hashed("", options.columns);
  for (const auto& [list, hints] : options.nested_hints) add_hashed(list, hints.columns);
  if (hashed_paths_.empty()) return;
  key_ = first_variable({"STOWLINE_HASH_KEY"});
  if (key_.empty()) {
    fail(ErrorKind::Usage,
         "hash of column {} needs a key. Put a long random text in the environment variable "
         "STOWLINE_HASH_KEY, and keep it: another key gives other hashes",
         shown(hashed_paths_.front()));
  }
}

Reach HidingRules::reach(const std::vector<std::string>& paths, const Route& route) const {
  const std::string stored = replace_all(route.stored_name, "__", {&between_keys, 1});
  Reach furthest = Reach::Misses;
  for (const std::string& path : paths) {
    const std::string dotted = replace_all(path, "__", ".");
    const Reach own = std::max({reach_of(path, route.as_written),
                                reach_of(dotted, route.as_columns), reach_of(dotted, stored)});
    if (own == Reach::Names) note_as_met(path);
    furthest = std::max(furthest, own);
  }
  return furthest;
}

void HidingRules::note_as_met(const std::string& path) const {
  const std::scoped_lock lock(met_->mutex);
  met_->paths.insert(path);
}

std::vector<std::string> HidingRules::near_misses(
    const std::vector<std::string_view>& loaded_paths) const {
  const std::scoped_lock lock(met_->mutex);
  std::vector<std::string> warnings;
  const auto check = [&](std::string_view option, const std::string& path) {
    if (met_->paths.contains(path)) return;
    std::vector<std::string_view> others = loaded_paths;
    std::erase_if(others, [&](std::string_view field) {
      return path.starts_with(fmt::format("{}.", field));
    });
    if (const auto meant = likely_meant(path, others)) {
      warnings.push_back(fmt::format("{} names {}, which matches no field; the nearest field is {}",
                                     option, shown(path), shown(*meant)));
    }
  };
  for (const std::string& path : excluded_) check("exclude", path);
  for (const std::string& path : hashed_paths_) {
    // A plain name makes a column, so the check of idle hints has it.
    if (path.find_first_of(".*") != std::string::npos) check("hash", path);
  }
  return warnings;
}

bool HidingRules::leads_to_renamed(const std::string& path) const {
  return std::ranges::any_of(
      renamed_paths_, [&](const std::string& renamed) { return renamed.starts_with(path + '.'); });
}

Reach HidingRules::hashed(const Route& route) const {
  const std::string& name = route.stored_name;
  const auto named = hashed_names_.find(name);
  if (named != hashed_names_.end()) note_as_met(named->second);
  const auto below = hashed_names_.lower_bound(name + "__");
  const bool has_one_below = below != hashed_names_.end() && below->first.starts_with(name + "__");
  const Reach by_name = named != hashed_names_.end() ? Reach::Names
                        : has_one_below              ? Reach::GoesThrough
                                                     : Reach::Misses;
  return std::max(reach(hashed_paths_, route), by_name);
}

std::string HidingRules::hash(std::string_view text) const {
  std::array<unsigned char, 32> digest{};
  // NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast): OpenSSL takes unsigned bytes.
  if (HMAC(EVP_sha256(), key_.c_str(), static_cast<int>(key_.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
           nullptr) == nullptr)
    fail(ErrorKind::Storage, "OpenSSL cannot compute an HMAC");
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
  // NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)
}

std::string without_excerpts(const std::string& message) {
  const auto first = message.find('`');
  if (first == std::string::npos) return message;
  return message.substr(0, first) + "[text not shown, as the table hides fields]" +
         message.substr(message.rfind('`') + 1);
}

}  // namespace stowline
