#pragma once

// What strategies write their steps with. A tree is a root table with its nested tables. A writer
// borrows the load that it is given.

#include <optional>
#include <string>
#include <utility>

#include "plan/prepared_load.hpp"
#include "schema/names.hpp"

namespace stowline {

/// Some root rows, and what finding them costs.
struct RowFilter {
  Predicate where;
  /// Where the rows are known to lie. With no `where`, they are these partitions, whole.
  std::optional<PartitionSet> partitions;
  Access access = Access::Scan;
  Purpose purpose = Purpose::None;
  /// Nested tables that have a scope of their own delete by it.
  bool is_scope = false;
  bool is_empty = false;

  [[nodiscard]] Predicate predicate() const;
  /// The part of the predicate that names partitions.
  [[nodiscard]] Predicate near() const;
  [[nodiscard]] bool matches_nothing() const {
    return is_empty || (partitions && partitions->empty());
  }
};

/// Writes steps that treat a root row and all the rows below it as one, so that strategies need
/// only speak of root rows and can leave no orphan.
class TreeWriter {
 public:
  TreeWriter(const PreparedLoad& load, std::optional<PartitionSet> key_partitions, Steps steps)
      : load_(&load), key_partitions_(std::move(key_partitions)), steps_(std::move(steps)) {}

  // Filters on stored root rows.
  [[nodiscard]] RowFilter in_scope() const;
  [[nodiscard]] RowFilter with_staged_key(const std::vector<KeyTerm>& key,
                                          Predicate staged_where = {}) const;
  /// A filter on staged root rows.
  [[nodiscard]] RowFilter staged_without_stored_key(const std::vector<KeyTerm>& key) const;

  void delete_everything(Purpose purpose);
  void delete_rows(const RowFilter& roots);
  void delete_nested(const RowFilter& roots);
  /// From one nested table, which must come after its children.
  void delete_from_nested(const PreparedTable& table, const RowFilter& roots);
  void delete_root(const RowFilter& roots);
  /// Refuses a table that `root_key: false` leaves with no way to its root.
  void require_deletable(bool by_scope = false) const;

  /// Rows that are staged only to be removed are left out.
  void insert_all();
  void insert_root(const RowFilter& staged_roots);
  void insert_nested(const RowFilter& staged_roots);

  void add(Step::Action action, Access access, Purpose purpose, std::string remark = {}) {
    steps_.push_back({.action = std::move(action),
                      .access = access,
                      .purpose = purpose,
                      .remark = std::move(remark)});
  }
  Steps steps() && { return std::move(steps_); }

 private:
  [[nodiscard]] const PreparedTable* stored_table(const std::string& name) const;
  [[nodiscard]] bool carries_partition(const Table& table, const RowFilter& roots) const;
  [[nodiscard]] std::vector<Predicate> through_parents(const Table& table,
                                                       const RowFilter& roots) const;

  const PreparedLoad* load_;
  std::optional<PartitionSet> key_partitions_;
  Steps steps_;
};

}  // namespace stowline
