#pragma once

// All that a plan is made from.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/steps.hpp"
#include "schema/write_mode.hpp"

namespace stowline {

/// Staged root rows say what to do with them in this column, where rows differ in that.
namespace row_op {
inline constexpr const char* column = "_stowline_op";
inline constexpr const char* write = "w";
inline constexpr const char* insert_if_absent = "i";
inline constexpr const char* update_if_present = "u";
inline constexpr const char* remove = "d";
}  // namespace row_op

/// Columns of the staged roots of a change feed that was folded under `missing_fields`.
namespace folded {
/// A 1 for each column that an update sets, and a 0 for each that it leaves.
inline constexpr const char* mask = "_stowline_mask";
/// `y` where a column that is copied down changes.
inline constexpr const char* moved = "_stowline_moved";
/// `y` where the stored rows go from the nested table at this place among the load's tables.
inline std::string list(std::size_t index) {
  return "_stowline_list" + std::to_string(index);
}
}  // namespace folded

struct FoldedFeed {
  /// Each column's place in the mask, from 1.
  std::map<std::string, std::size_t> mask_positions;
  /// The nested tables that lose any rows.
  std::set<std::size_t> replaced;
  bool moves_copies = false;
};

struct PreparedTable {
  std::optional<Table> stored;
  Table target;
  StagedTable staged;
  std::optional<Predicate> scope;
};

/// How scd2 tells versions apart and retires them.
struct Versioning {
  KeyTerm identity;
  std::string valid_to;
  Literal boundary;
  Literal active;

  /// The versions that are not retired: their `valid_to` is null or `active`.
  [[nodiscard]] Predicate is_active() const {
    return {OneOf{.column = valid_to, .values = {{.type = active.type}, active}}};
  }
};

struct PreparedLoad {
  std::string load_id;
  WriteMode mode = WriteMode::Append;
  /// The root first, and parents before children. Empty when there is no table and no record.
  std::vector<PreparedTable> tables;
  std::vector<SchemaChange> changes;
  bool has_records = false;
  bool has_ops = false;
  bool has_link_columns = true;
  /// As in `Capabilities`.
  bool stores_layout = false;
  /// A change feed held a marker that empties the table.
  bool resets = false;
  /// Every stored row goes first, whatever the strategy.
  bool refreshes = false;
  std::optional<FoldedFeed> folded;

  std::vector<KeyTerm> primary_key;
  std::vector<KeyTerm> merge_key;
  bool forbids_root_key = false;
  /// For replace-partitions.
  std::optional<PartitionSet> partitions;
  bool follows_moved_keys = false;
  std::optional<Versioning> versioning;

  [[nodiscard]] const PreparedTable& root() const { return tables.front(); }
};

}  // namespace stowline
