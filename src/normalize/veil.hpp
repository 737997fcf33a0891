#pragma once

// What `HidingRules` do to one field. Veils form a tree that grows as paths are seen, so that the
// rules are asked once for a path, and not for each value. A field with nothing to hide at or below
// it has no veil. A tree serves one thread.

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "normalize/shape_rules.hpp"

namespace stowline {

/// Whether a text starts as a JSON object or list does.
bool may_hold_members(std::string_view text);

class Veil {
 public:
  /// The veil of a whole record. The rules must outlive it.
  explicit Veil(const ShapeRules& rules)
      : rules_(&rules), is_selected_(rules.hiding().selects_all()) {}

  /// These give null where there is nothing to hide. `element` stands for a list's objects, and
  /// its `bare` for the items that are none, which fill a column of a fixed name.
  Veil* member(std::string_view key);
  Veil& element();
  Veil* bare(const std::string& column);
  /// For the value under this key of a map. Only `exclude` and `hash` go by keys. The value
  /// meets `of_every_value` afterwards, so what that one hashes is left to it.
  Veil* entry(std::string_view key, Veil* of_every_value);

  /// Whether a value is read at all. One that `select` only goes through must have members.
  [[nodiscard]] bool admits(bool has_members) const {
    return !is_left_out_ && (is_selected_ || has_members);
  }
  [[nodiscard]] bool is_hashed() const { return is_hashed_; }
  [[nodiscard]] std::string hash(std::string_view text) const {
    return rules_->hiding().hash(text);
  }

  /// A JSON object or list without what is hidden in it. Nothing if the text is no such thing.
  std::optional<std::string> over_json(std::string_view json);
  /// The same for a string, which may hold JSON or anything else. Nothing if it stays as it is.
  std::optional<std::string> over_text(std::string_view text);

 private:
  using Children = std::map<std::string, std::unique_ptr<Veil>, std::less<>>;

  [[nodiscard]] std::unique_ptr<Veil> child() const;
  Veil* keyed_child(Children& known, std::string_view key, bool is_selected, Veil* later) const;
  /// Returns whether there is anything to hide.
  bool consult_rules(const std::string& parent_path);

  const ShapeRules* rules_;
  Route route_;
  /// As in `Field`.
  std::string path_;
  std::string table_;
  std::string column_;
  /// The veil that the same value meets afterwards, if any.
  Veil* later_ = nullptr;
  bool is_selected_;
  bool is_left_out_ = false;
  bool is_hashed_ = false;
  Children members_;
  Children entries_;
  Children bare_;
  std::unique_ptr<Veil> element_;
};

}  // namespace stowline
