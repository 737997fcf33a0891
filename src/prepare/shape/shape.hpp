#pragma once

// The tables as they will be after the load, and the part that each column plays in it.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/prepared_load.hpp"
#include "prepare/shape/context.hpp"

namespace stowline {

struct TableShape {
  std::string suffix;  ///< As `Part::table`.
  std::optional<Table> stored;
  Table target;
  /// The columns that the load's records name, with or without a value, and those copied down.
  std::set<std::string> named;
  /// Columns that can have no variant, each with its role, such as `partition column`.
  std::map<std::string, std::string> exact;
  /// Columns that must have a value, each with the reason.
  std::map<std::string, std::string> required;
  /// Columns that have one value in all the load's rows.
  std::map<std::string, Literal> constants;
  /// Columns with values that their source calls decimals.
  std::set<std::string> with_decimals;
  /// The nested table's own destination_scope.
  std::string scope;
  /// The stored table that `recreate` puts this one in place of.
  std::optional<Table> predecessor;

  [[nodiscard]] bool is_root() const { return suffix.empty(); }
};

struct LoadShape {
  WriteMode mode = WriteMode::Append;
  Layout layout = Layout::Linked;
  /// The root first, and parents before children.
  std::vector<TableShape> tables;
  /// Stored tables that `recreate` replaces.
  std::vector<TableRef> dropped;
  std::vector<KeyTerm> primary_key;
  std::vector<KeyTerm> merge_key;
  std::optional<Versioning> versioning;

  /// dlt wrote this scd2 table, so rows get the spare ids that their parts carry.
  bool takes_spare_ids = false;
  /// Some records of one of dlt's packages are staged only to remove stored rows.
  bool stages_removals = false;

  // Root columns; empty where the load has none.
  std::string dedup_sort;
  SortOrder dedup_order = SortOrder::Descending;
  std::string hard_delete;
  std::string op;
  std::string cursor;
  std::string file_column;

  [[nodiscard]] const TableShape& root() const { return tables.front(); }
  [[nodiscard]] const TableShape& table(const std::string& suffix) const;
  [[nodiscard]] bool has_ops() const {
    return mode == WriteMode::Changes || !hard_delete.empty() || stages_removals;
  }
  /// Whether root ids carry a hash of the record's content.
  [[nodiscard]] bool hashes_ids() const { return versioning && versioning->identity.prefix > 0; }
  /// Whether a field of `table` holds an object or a list, and so gives other columns or a table.
  [[nodiscard]] bool unfolds(const TableShape& table, const std::string& field) const;
  /// The root column that an option's name means.
  [[nodiscard]] std::string root_column(const TableOptions& options,
                                        const std::string& spelling) const;
};

/// How many leading characters of an scd2 row's `_dlt_id` are the hash of its content.
inline constexpr int version_hash_size = 24;

/// Joins the stored tables, the hints and what the package holds. Variant columns and widened
/// types come later, as only the values show the need for them.
LoadShape shape_load(const PrepareContext& context, Findings& findings);

}  // namespace stowline
