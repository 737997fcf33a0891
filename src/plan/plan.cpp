#include "plan/plan.hpp"

#include "plan/strategies.hpp"

namespace stowline {
namespace {

// The keys by which a load finds stored rows.
std::vector<std::vector<KeyTerm>> sought_keys(const PreparedLoad& load) {
  switch (load.mode) {
    case WriteMode::DeleteInsert:
      if (load.root().scope) return {};
      return {load.primary_key, load.merge_key};
    case WriteMode::Cdc:
      if (load.root().scope) return {load.primary_key};
      return load.merge_key.empty() ? std::vector<std::vector<KeyTerm>>()
                                    : std::vector{load.primary_key, load.merge_key};
    case WriteMode::ReplacePartitions:
      return {load.follows_moved_keys ? load.primary_key : std::vector<KeyTerm>()};
    case WriteMode::Changes: return {load.resets ? std::vector<KeyTerm>() : load.primary_key};
    case WriteMode::Upsert:
    case WriteMode::InsertOnly: return {load.primary_key};
    case WriteMode::Scd2: return {load.root().scope ? std::vector<KeyTerm>() : load.merge_key};
    default: return {};
  }
}

bool has_new_metadata(const PreparedTable& table, bool stores_layout) {
  const Table& target = table.target;
  if (!table.stored) return !target.description.empty();
  const bool has_new_layout =
      target.cluster != table.stored->cluster || target.governance != table.stored->governance ||
      (target.physical_partitioning &&
       target.requires_partition_filter != table.stored->requires_partition_filter);
  return target.description != table.stored->description || (has_new_layout && stores_layout);
}

bool is_described_anew(const Column* stored, const Column& column) {
  if (stored == nullptr) return !column.description.empty() || !column.policy_tags.empty();
  return column.description != stored->description || column.policy_tags != stored->policy_tags;
}

Steps schema_steps(const PreparedLoad& load) {
  using Action = SchemaChange::Action;
  Steps steps;
  for (const SchemaChange& change : load.changes) {
    if (change.action == Action::DropTable) {
      steps.push_back({DropTable{change.table}});
    } else if (change.action != Action::CreateTable) {
      steps.push_back({AlterColumn{change}});
    }
  }
  for (const PreparedTable& table : load.tables) {
    if (!table.stored) steps.push_back({CreateTable{table.target}});
    if (has_new_metadata(table, load.stores_layout))
      steps.push_back({.action = DescribeTable{table.target}, .purpose = Purpose::Describe});
    for (const Column& column : table.target.columns) {
      const Column* before = table.stored ? table.stored->columns.find(column.name) : nullptr;
      if (is_described_anew(before, column)) {
        steps.push_back(
            {.action = DescribeColumn{table.target.ref, column}, .purpose = Purpose::Describe});
      }
    }
  }
  return steps;
}

}  // namespace

std::vector<Select> key_lookups(const PreparedLoad& load) {
  if (load.tables.empty() || !load.has_records || load.refreshes) return {};
  const PreparedTable& root = load.root();
  const auto& partitioning = root.target.lineage.partitioning;
  if (!root.stored || !partitioning || !root.stored->columns.has(partitioning->column)) return {};
  const Output member{.column = partitioning->column,
                      .function = Output::Function::PartitionMember,
                      .rule = partitioning->rule,
                      .type = root.target.columns.at(partitioning->column).type};
  std::vector<Select> lookups;
  for (const auto& key : sought_keys(load)) {
    if (!has_key_columns(*root.stored, key)) return {};
    if (key.empty()) continue;
    lookups.push_back({.from = {root.target.ref},
                       .outputs = {member},
                       .where = shares_key({root.target.ref, true}, key),
                       .distinct = true,
                       .purpose = "finds the partitions that hold the load's keys"});
  }
  return lookups;
}

Steps plan_load(const PreparedLoad& load, const std::optional<PartitionSet>& key_partitions,
                const std::optional<DltMerge>& dlt_merge) {
  if (load.tables.empty()) return schema_steps(load);
  TreeWriter tree(load, key_partitions, schema_steps(load));
  const bool replaces = load.mode == WriteMode::Replace || load.refreshes;
  if (replaces) tree.delete_everything(Purpose::Replace);
  if (replaces && !inserts_selectively(load.mode) && !dlt_merge) {
    tree.insert_all();
  } else if (load.mode == WriteMode::ReplacePartitions) {
    plan_replace_partitions(load, tree);
  } else if (load.has_records && dlt_merge) {
    plan_dlt_merge(load, *dlt_merge, tree);
  } else if (load.has_records) {
    switch (load.mode) {
      case WriteMode::DeleteInsert: plan_delete_insert(load, tree); break;
      case WriteMode::Upsert: plan_upsert(load, tree); break;
      case WriteMode::InsertOnly: plan_insert_only(load, tree); break;
      case WriteMode::Scd2: plan_scd2(load, tree); break;
      case WriteMode::Cdc: plan_cdc(load, tree); break;
      case WriteMode::Changes: plan_changes(load, tree); break;
      default: tree.insert_all();
    }
  }
  return std::move(tree).steps();
}

}  // namespace stowline
