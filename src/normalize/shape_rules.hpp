#pragma once

// Answers, from a table's options and its stored columns, what a field's column is called and how
// its values are kept. All threads share the rules; the options must outlive them.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "normalize/hiding_rules.hpp"
#include "schema/names.hpp"
#include "schema/stored_names.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// The stored columns of type json or geography, in a root table and its nested tables.
class JsonColumns {
 public:
  JsonColumns() = default;
  JsonColumns(const std::map<std::string, Table>& tables, NameLimit names);

  [[nodiscard]] bool empty() const { return columns_.empty(); }
  [[nodiscard]] bool has(const std::string& table, const std::string& column) const {
    return !empty() && columns_.contains({names_.stored(table), names_.stored(column)});
  }

  friend auto members_of(JsonColumns& it) { return std::tie(it.names_, it.columns_); }

 private:
  NameLimit names_;
  std::set<std::pair<std::string, std::string>> columns_;
};

/// What reading one of dlt's packages needs besides options.
struct DltReading {
  /// Whether a column of this name is json when it has no type yet.
  std::function<bool(const std::string& column)> prefers_json;
  /// Whether a null is told from a missing field.
  bool keeps_nulls = false;
};

class ShapeRules {
 public:
  ShapeRules(std::string root, const TableOptions& options, JsonColumns stored_json_columns,
             DltReading dlt = {});

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const TableOptions& options() const { return *options_; }
  [[nodiscard]] const HidingRules& hiding() const { return hiding_; }
  [[nodiscard]] const DltReading& dlt() const { return dlt_; }

  /// The column for `key` at the source path `path`, inside an object flattened to `prefix`.
  [[nodiscard]] std::string column_name(std::string_view prefix, std::string_view key,
                                        std::string_view path) const;
  [[nodiscard]] bool is_renamed(std::string_view path) const {
    return !names_.renamed(path).empty();
  }
  /// Whether objects and lists in this column stay whole.
  [[nodiscard]] bool is_json(const std::string& table, const std::string& column) const;
  [[nodiscard]] bool is_partition(const std::string& table, const std::string& column) const;
  /// Whether strings in this column will most likely be stored as text, whatever they look like.
  /// It saves work, and changes no result.
  [[nodiscard]] bool is_text(const std::string& table, const std::string& column) const;
  /// Whether a hint gives the CSV column with this header the type text or a format, or it is
  /// hidden.
  [[nodiscard]] bool is_declared_text(const std::string& header) const;
  /// Whether `select` or `exclude` leaves out all of a record's field with this key.
  [[nodiscard]] bool is_left_out(const std::string& key) const;
  [[nodiscard]] bool keeps_dates_as_text(const std::string& table, const std::string& column) const;
  /// Whether a string such as `2026-10-01 12:00:00 UTC` counts as a timestamp when it is read. A
  /// declared column converts it later, so that its row hashes stay those of the text.
  [[nodiscard]] bool reads_spaced_zones(const std::string& table, const std::string& column) const;

  [[nodiscard]] bool is_copied_down(const std::string& root_column) const {
    return copied_.contains(root_column);
  }
  [[nodiscard]] bool needs_root_id() const;

  /// The sorted columns that dlt hashes to a root row's id, in one of its packages.
  [[nodiscard]] const std::vector<std::string>& hashed_key() const { return hashed_key_; }
  /// Whether dlt's hash of each whole record is needed, or may be.
  [[nodiscard]] bool hashes_records() const { return hashes_records_; }
  /// Whether a column is in `hashed_key`, or is a link that dlt's records may bring along.
  [[nodiscard]] bool feeds_id(const std::string& table, const std::string& column) const;

 private:
  [[nodiscard]] const ColumnHint* hint_for(const std::string& table,
                                           const std::string& column) const;

  std::string root_;
  const TableOptions* options_;
  NameResolver names_;
  HidingRules hiding_;
  JsonColumns stored_json_columns_;
  DltReading dlt_;
  std::map<std::string, const ColumnHint*> root_hints_;
  std::set<std::string> copied_;
  std::vector<std::string> hashed_key_;
  bool hashes_records_ = false;
};

}  // namespace stowline
