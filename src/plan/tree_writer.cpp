#include "plan/tree_writer.hpp"

#include <algorithm>
#include <ranges>

#include "base/containers.hpp"
#include "base/fail.hpp"

namespace stowline {

namespace {

// Whether the scope may miss stored rows for want of a value: rows from before a column was added
// or copied down, or from loads that had no such scope.
bool may_miss_rows(const Table& table, const Predicate& scope) {
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    const bool is_sure =
        table.is_filled(column.name) && (table.lineage.always_scoped || !column.nullable ||
                                         contains(table.lineage.copied, column.name));
    return !is_sure && scope.mentions(column.name);
  });
}

}  // namespace

Predicate RowFilter::predicate() const {
  return near() && where;
}

Predicate RowFilter::near() const {
  return partitions ? Predicate{InPartitions{*partitions}} : Predicate();
}

RowFilter TreeWriter::in_scope() const {
  const Predicate& scope = load_->root().scope.value();
  if (const PartitionSet* days = scope.partitions()) {
    return {
        .partitions = *days, .access = Access::Scope, .purpose = Purpose::Scope, .is_scope = true};
  }
  return {.where = scope, .access = Access::Scope, .purpose = Purpose::Scope, .is_scope = true};
}

RowFilter TreeWriter::with_staged_key(const std::vector<KeyTerm>& key,
                                      Predicate staged_where) const {
  return {.where = shares_key({load_->root().target.ref, true}, key, std::move(staged_where)),
          .partitions = key_partitions_,
          .access = key_partitions_ ? Access::Partitions : Access::Scan,
          .purpose = key_partitions_ ? Purpose::KeysInPartitions : Purpose::KeysAnywhere,
          // A key that no record has, as when all of them are only removed by another.
          .is_empty = !has_key_columns(load_->root().target, key)};
}

RowFilter TreeWriter::staged_without_stored_key(const std::vector<KeyTerm>& key) const {
  const RowFilter stored = with_staged_key(key);
  if (!load_->root().stored || stored.matches_nothing()) return {.access = Access::None};
  return {.where = !shares_key({load_->root().target.ref}, key, stored.near()),
          .access = stored.access,
          .purpose = stored.purpose};
}

void TreeWriter::delete_everything(Purpose purpose) {
  for (const PreparedTable& table : load_->tables | std::views::reverse) {
    if (table.stored) add(Delete{table.target.ref, {}}, Access::None, purpose);
  }
}

void TreeWriter::delete_rows(const RowFilter& roots) {
  delete_nested(roots);
  delete_root(roots);
}

void TreeWriter::delete_root(const RowFilter& roots) {
  if (!load_->root().stored || roots.matches_nothing()) return;
  add(Delete{load_->root().target.ref, roots.predicate()}, roots.access, roots.purpose);
}

void TreeWriter::require_deletable(bool by_scope) const {
  if (!load_->forbids_root_key || load_->mode == WriteMode::ReplacePartitions) return;
  const std::string& root = load_->root().target.ref.name;
  for (const PreparedTable& table : load_->tables | std::views::drop(1)) {
    if ((by_scope && table.scope) || table.target.columns.has(link::root_id) ||
        table.target.lineage.parents == std::vector{root}) {
      continue;
    }
    fail(ErrorKind::Data,
         "No `root_key` column (e.g. `_dlt_root_id`) in table {}, so its rows cannot be deleted "
         "with their root. "
         "Remove root_key: false, or give the table a destination_scope of its own under "
         "nested_hints",
         table.target.ref.name);
  }
}

void TreeWriter::delete_nested(const RowFilter& roots) {
  require_deletable(roots.is_scope);
  if (roots.matches_nothing()) return;
  // Children go before the parents through which they may be found.
  for (const PreparedTable& table : load_->tables | std::views::drop(1) | std::views::reverse) {
    if (table.stored) delete_from_nested(table, roots);
  }
}

void TreeWriter::delete_from_nested(const PreparedTable& table, const RowFilter& roots) {
  const Table& target = table.target;
  if (roots.is_scope && table.scope) {
    // On rows that lack a copied column, the scope could also hit those of other roots.
    const bool is_blind =
        std::ranges::any_of(target.lineage.unfilled,
                            [&](const std::string& name) { return table.scope->mentions(name); });
    if (!is_blind) add(Delete{target.ref, *table.scope}, Access::Scope, Purpose::OwnScope);
    if (!may_miss_rows(target, *table.scope)) return;
  }
  const bool pruned = carries_partition(target, roots);
  const Predicate near = pruned ? roots.near() : Predicate();
  if (pruned && roots.where.is_every_row())
    return add(Delete{target.ref, near}, Access::Partitions, roots.purpose);
  if (!load_->root().stored) return;

  const Access access = pruned ? Access::Partitions : Access::Scan;
  if (target.is_filled(link::root_id)) {
    const Predicate linked = links_to(link::root_id, {load_->root().target.ref}, roots.predicate());
    return add(Delete{target.ref, near && linked}, access, Purpose::ThroughRoot);
  }
  const std::string lacking = pruned || target.lineage.unfilled.empty()
                                  ? ""
                                  : fmt::format(", as some were stored without {}",
                                                fmt::join(target.lineage.unfilled, " or "));
  for (Predicate& linked : through_parents(target, roots)) {
    add(Delete{target.ref, std::move(linked)}, access, Purpose::ThroughParents, lacking);
  }
}

std::vector<Predicate> TreeWriter::through_parents(const Table& table,
                                                   const RowFilter& roots) const {
  if (!table.is_nested()) return {roots.predicate()};
  const Predicate near = carries_partition(table, roots) ? roots.near() : Predicate();
  std::vector<Predicate> ways;
  for (const std::string& name : table.lineage.parents) {
    const PreparedTable* parent = stored_table(name);
    if (parent == nullptr) continue;
    for (Predicate& way : through_parents(parent->target, roots)) {
      ways.push_back(near && links_to(link::parent_id, {parent->target.ref}, std::move(way)));
    }
  }
  return ways;
}

const PreparedTable* TreeWriter::stored_table(const std::string& name) const {
  const auto found = std::ranges::find_if(load_->tables, [&](const PreparedTable& table) {
    return table.stored && table.target.ref.name == name;
  });
  return found == load_->tables.end() ? nullptr : &*found;
}

bool TreeWriter::carries_partition(const Table& table, const RowFilter& roots) const {
  if (!roots.partitions) return false;
  const std::string& column = roots.partitions->partitioning().column;
  return contains(table.lineage.copied, column) && table.is_filled(column) &&
         table.columns.at(column).type == load_->root().target.columns.at(column).type;
}

void TreeWriter::insert_all() {
  insert_root({.access = Access::None});
  insert_nested({.access = Access::None});
}

void TreeWriter::insert_root(const RowFilter& staged_roots) {
  const StagedTable& staged = load_->root().staged;
  if (staged.rows == 0) return;
  const Predicate stays = load_->has_ops ? !text_is(row_op::column, {row_op::remove}) : Predicate();
  add(InsertStaged{staged.table, staged.written_columns(), stays && staged_roots.where},
      staged_roots.access, staged_roots.purpose);
}

void TreeWriter::insert_nested(const RowFilter& staged_roots) {
  const Predicate linked =
      staged_roots.where.is_every_row()
          ? Predicate()
          : links_to(link::root_id, {load_->root().target.ref, true}, staged_roots.where);
  for (const PreparedTable& table : load_->tables | std::views::drop(1)) {
    if (table.staged.rows == 0) continue;
    add(InsertStaged{table.staged.table, table.staged.written_columns(), linked},
        staged_roots.access, staged_roots.purpose);
  }
}

}  // namespace stowline
