#pragma once

// What the options `select` and `exclude` and the hint `hash` keep out of a table. The rules are
// applied as records are read, so nothing later ever has the plain values. All threads share them.

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stowline/options.hpp"

namespace stowline {

/// Whether a table has any such option.
bool hides_fields(const TableOptions& options);

/// The keys that lead to a field. A key may hold a dot, so they are joined by another character.
struct Route {
  std::string as_written;
  std::string as_columns;
  /// The field's nested table and its column, joined as names are. `rename` makes it differ.
  std::string stored_name;

  [[nodiscard]] Route then(std::string_view key, std::string_view column) const;
};

class HidingRules {
 public:
  /// How far some path goes towards a field.
  enum class Reach : std::uint8_t { Misses, GoesThrough, Names };

  /// Refuses a `hash` hint that has no key.
  explicit HidingRules(const TableOptions& options);

  [[nodiscard]] bool selects_all() const { return selected_.empty(); }
  [[nodiscard]] Reach selected(const Route& route) const { return reach(selected_, route); }
  [[nodiscard]] Reach excluded(const Route& route) const { return reach(excluded_, route); }
  [[nodiscard]] Reach hashed(const Route& route) const;
  /// Whether a field below this source path is renamed, so that any rule may yet name it.
  [[nodiscard]] bool leads_to_renamed(const std::string& path) const;

  /// The HMAC-SHA-256 of the text, in hex.
  [[nodiscard]] std::string hash(std::string_view text) const;

  /// A warning for each path that has named no field so far, but is near one that was loaded. A
  /// path that is near none may be for a field that few records have.
  [[nodiscard]] std::vector<std::string> near_misses(
      const std::vector<std::string_view>& loaded_paths) const;

 private:
  struct MetPaths {
    std::mutex mutex;
    std::set<std::string> paths;
  };

  [[nodiscard]] Reach reach(const std::vector<std::string>& paths, const Route& route) const;
  void note_as_met(const std::string& path) const;

  std::vector<std::string> selected_;
  std::vector<std::string> excluded_;
  std::vector<std::string> hashed_paths_;
  /// The stored names that those paths can stand for, each with its path.
  std::map<std::string, std::string> hashed_names_;
  std::vector<std::string> renamed_paths_;
  std::string key_;
  std::shared_ptr<MetPaths> met_ = std::make_shared<MetPaths>();
};

/// A message without the source text that it quotes, in which a hidden value may stand.
std::string without_excerpts(const std::string& message);

}  // namespace stowline
