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

bool has_hash_hint(const Named<ColumnHint>& columns) {
  return std::ranges::any_of(columns, [](const auto& column) { return column.second.hash; });
}

}  // namespace

bool hides_fields(const TableOptions& options) {
  return !options.select.empty() || !options.exclude.empty() || has_hash_hint(options.columns) ||
         std::ranges::any_of(options.nested_hints,
                             [](const auto& table) { return has_hash_hint(table.second.columns); });
}

HidingRules::HidingRules(const TableOptions& options)
    : selected_(options.select), excluded_(options.exclude) {
  for (const auto& [path, name] : options.rename) renamed_paths_.push_back(path);
  for (const std::string& path : excluded_) watch_->add({.option = "exclude", .path = path});
  const NameResolver names(options);
  const auto add_hashed = [&](const std::string& list, const Named<ColumnHint>& columns) {
    for (const auto& [spelling, hint] : columns) {
      if (!hint.hash) continue;
      const std::string path = list.empty() ? spelling : fmt::format("{}.{}", list, spelling);
      std::set<std::string> stored;
      for (const std::string& table : list.empty() ? std::vector{list} : names.readings(list)) {
        for (const std::string& column : names.readings(spelling, list))
          stored.insert(join_names(table, column));
      }
      hashed_paths_.push_back(path);
      hashed_names_.insert(stored.begin(), stored.end());
      watch_->add({.option = "hash",
                   .path = path,
                   .names = std::move(stored),
                   .expects_a_field =
                       replace_all(path, "__", ".").find_first_of(".*") == std::string::npos});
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

Reach HidingRules::reach(const std::vector<std::string>& paths, const Route& route) {
  Reach furthest = Reach::Misses;
  for (const std::string& path : paths) furthest = std::max(furthest, route.reached_by(path));
  return furthest;
}

bool HidingRules::leads_to_renamed(const std::string& path) const {
  return std::ranges::any_of(
      renamed_paths_, [&](const std::string& renamed) { return renamed.starts_with(path + '.'); });
}

Reach HidingRules::hashed(const Route& route) const {
  const std::string& name = route.stored_name;
  if (hashed_names_.contains(name)) return Reach::Names;
  const auto below = hashed_names_.lower_bound(name + "__");
  const bool has_one_below = below != hashed_names_.end() && below->starts_with(name + "__");
  return std::max(reach(hashed_paths_, route), has_one_below ? Reach::GoesThrough : Reach::Misses);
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
