#pragma once

// What the options `select` and `exclude` and the hint `hash` keep out of a table. The rules are
// applied as records are read, so nothing later ever has the plain values. All threads share them.

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "normalize/path_watch.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// Whether a table has any such option.
bool hides_fields(const TableOptions& options);

class HidingRules {
 public:
  /// Refuses a `hash` hint that has no key.
  explicit HidingRules(const TableOptions& options);

  [[nodiscard]] bool selects_all() const { return selected_.empty(); }
  [[nodiscard]] Reach selected(const Route& route) const { return reach(selected_, route); }
  [[nodiscard]] Reach excluded(const Route& route) const { return reach(excluded_, route); }
  [[nodiscard]] Reach hashed(const Route& route) const;
  /// Whether a field below this source path is renamed, so that any rule may yet name it.
  [[nodiscard]] bool leads_to_renamed(const std::string& path) const;

  [[nodiscard]] PathWatch& watch() const { return *watch_; }

  /// The HMAC-SHA-256 of the text, in hex.
  [[nodiscard]] std::string hash(std::string_view text) const;

 private:
  static Reach reach(const std::vector<std::string>& paths, const Route& route);

  std::vector<std::string> selected_;
  std::vector<std::string> excluded_;
  std::vector<std::string> hashed_paths_;
  std::set<std::string> hashed_names_;
  std::vector<std::string> renamed_paths_;
  std::string key_;
  std::shared_ptr<PathWatch> watch_ = std::make_shared<PathWatch>();
};

/// A message without the source text that it quotes, in which a hidden value may stand.
std::string without_excerpts(const std::string& message);

}  // namespace stowline
