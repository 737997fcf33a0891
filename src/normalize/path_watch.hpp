#pragma once

// Finds the paths of `exclude` and `hash` that were likely meant for a field, and miss it. Such a
// slip lets plain values in. All threads share one watch.

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "normalize/route.hpp"

namespace stowline {

class PathWatch {
 public:
  struct Rule {
    std::string_view option;
    std::string path;
    /// Stored names that it stands for, besides what the path matches.
    std::set<std::string> names;
    /// Whether to warn even if no field is near it. Other rules may be for a rare field.
    bool expects_a_field = false;
  };

  struct SeenField {
    Route route;
    /// The source path of the object or list that it is in. Empty for the record.
    std::string parent;
    bool is_hidden = false;
  };

  void add(Rule rule);
  /// For each field that the rules are asked about, by its source path.
  void see(const std::string& path, SeenField field);
  /// `loaded` has the source paths of the load's columns, which may lie where no rule goes.
  [[nodiscard]] std::vector<std::string> warnings(const std::vector<std::string>& loaded) const;

 private:
  [[nodiscard]] std::optional<std::string> misspelt_field(const std::string& path) const;
  [[nodiscard]] std::optional<std::string> field_at_other_depth(
      std::string_view path, std::vector<std::string> loaded) const;

  mutable std::mutex mutex_;
  std::vector<Rule> unmet_;
  std::map<std::string, SeenField> seen_;
};

}  // namespace stowline
