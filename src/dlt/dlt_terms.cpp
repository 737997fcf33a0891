// What the terms say of the user's tables. dlt_books.cpp has dlt's own.
#include "dlt/dlt_terms.hpp"

#include <utility>

#include "base/fail.hpp"
#include "dlt/hints.hpp"
#include "ledger/ledger_format.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// dlt may have loaded the table since Stowline last did, and fills no column that Stowline copies
// down, so of what is recorded only that stays which nothing relies on.
Lineage lineage_by_schema(const DltTable& table, const Table& stored) {
  Lineage lineage{.root = table.root,
                  .source_paths = stored.lineage.source_paths,
                  .partitioning = stored.physical_partitioning,
                  .primary_key = stored.lineage.primary_key,
                  .merge_key = stored.lineage.merge_key};
  if (!table.parent.empty()) lineage.parents = {table.parent};
  return lineage;
}

void require_roots_disposition(const DltTable& table) {
  const auto own = table.hints.find("write_disposition");
  if (own == table.hints.end() || *own == table.root_hints.value("write_disposition", *own)) return;
  fail(ErrorKind::Data, "{} has another write_disposition than its root {}", table.name,
       table.root);
}

std::vector<std::string> columns_that_show_change(const DltTable& table) {
  std::vector<std::string> names;
  for (const DltColumn& column : table.columns) {
    if (has_hint(column.hints, "x-row-version")) return {column.portable.name};
    const bool is_key = std::ranges::any_of(
        std::array{"primary_key", "row_key", "parent_key", "root_key", "hard_delete"},
        [&](const char* hint) { return has_hint(column.hints, hint); });
    if (!is_key && column.portable.name != link::load_id) names.push_back(column.portable.name);
  }
  return names;
}

}  // namespace

DltTerms::DltTerms(const DltCommit& commit, const Warehouse& warehouse, FileSystem& files)
    : commit_(commit),
      files_(files),
      migration_{.driver = &warehouse.driver(), .names = warehouse.capabilities().sql.names} {}

const std::vector<std::string>& DltTerms::chain_of(const std::string& root) const {
  static const std::vector<std::string> none;
  const auto chain = commit_.schema.chains.find(migration_.names.stored(root));
  return chain == commit_.schema.chains.end() || root == ledger_table::loads ? none : chain->second;
}

void DltTerms::add_reads(SnapshotRequest& request) const {
  request.scans_loads = true;
  for (const std::string& root : request.roots)
    request.tables.insert(chain_of(root).begin(), chain_of(root).end());
  for (const auto& [table, root] : commit_.refresh.dropped) request.tables.insert(table);
  request.tables.insert({ledger_table::loads, ledger_table::dlt_schemas, ledger_table::dlt_states});
}

std::optional<Table> DltTerms::found(const std::string& table) const {
  const Table* stored = snapshot_->table(table);
  return stored != nullptr ? std::optional(*stored) : std::nullopt;
}

std::optional<Table> DltTerms::kept(const DltTable& table) const {
  if (commit_.refresh.dropped.contains(table.name)) return std::nullopt;
  std::optional<Table> stored = found(table.name);
  if (!stored) return stored;
  stored->lineage = snapshot_->recorded_lineage(table.name);
  stored->lineage = lineage_by_schema(table, *stored);
  return stored;
}

bool DltTerms::begin(const Snapshot& snapshot, Destination& destination) {
  snapshot_ = &snapshot;
  destination_ = &destination;
  bool is_loaded = false;
  snapshot.scan(destination, ledger_table::loads, {{"load_id"}},
                text_is("load_id", {commit_.load_id}), [&](const Row&) { is_loaded = true; });
  if (is_loaded) return false;

  const DltRefresh& refresh = commit_.refresh;
  is_version_stored_ = false;
  snapshot.scan(destination, ledger_table::dlt_schemas, {{"schema_name"}},
                text_is("version_hash", {commit_.schema.hash}), [&](const Row& row) {
                  is_version_stored_ |=
                      refresh.dropped.empty() || row[0].text != commit_.schema.name;
                });
  migration_.is_due = !is_version_stored_ || !refresh.dropped.empty() || !refresh.truncated.empty();

  Snapshot& view = view_.emplace(snapshot);
  for (const auto& [table, root] : refresh.dropped) view.suppose_missing(table);
  for (const auto& [root, chain] : commit_.schema.chains) {
    std::vector<Table> family;
    for (const std::string& name : chain) {
      const DltTable& table = commit_.schema.tables.at(name);
      if (auto stored = kept(table))
        family.push_back(migration_.with_portable_types(table, std::move(*stored)));
    }
    view.suppose_family(root, family);
  }
  return true;
}

bool DltTerms::empties(const std::string& root) const {
  const std::string name = migration_.names.stored(root);
  return commit_.refresh.dropped.contains(name) || commit_.refresh.truncated.contains(name);
}

Steps DltTerms::conform(const PackedLoad& load, PreparedLoad& prepared) {
  const NameLimit names = migration_.names;
  const std::string root = names.stored(load.table);
  std::set<std::string> jobs;
  if (commit_.jobs.contains(load.table)) jobs.insert(root);
  for (const PackedTable& table : load.tables) {
    if (load.rows_of(table.name) > 0) jobs.insert(names.stored(table_name(load.table, table.name)));
  }
  std::map<std::string, PreparedTable> shaped;
  for (PreparedTable& table : std::exchange(prepared.tables, {}))
    shaped.emplace(names.stored(table.target.ref.name), std::move(table));

  prepared.changes.clear();
  for (const auto& [table, its_root] : commit_.refresh.dropped) {
    if (its_root == root && snapshot_->table(table) != nullptr)
      prepared.changes.push_back({.action = SchemaChange::Action::DropTable, .table = ref(table)});
  }
  Steps truncations;
  for (const std::string& name : chain_of(root)) {
    const DltTable& wanted = commit_.schema.tables.at(name);
    const bool is_truncated = commit_.refresh.truncated.contains(name);
    const bool is_migrated = (jobs.contains(name) || is_truncated) && !wanted.columns.empty();
    const std::optional<Table> stored = kept(wanted);
    if (!stored && !is_migrated) continue;
    if (prepared.tables.empty() && name != root)
      fail(ErrorKind::Data, "{} is missing, but its nested table {} is not", root, name);
    require_roots_disposition(wanted);
    PreparedTable& table = prepared.tables.emplace_back();
    if (auto entry = shaped.extract(name)) {
      table = std::move(entry.mapped());
    } else {
      table.stored = stored;
      table.target =
          stored.value_or(Table{.ref = ref(name), .lineage = lineage_by_schema(wanted, {})});
      table.staged.table = ref(name);
    }
    conform_table(wanted, is_migrated, table, prepared.changes);
    conform_staged(table);
    if (stored && is_truncated && prepared.mode != WriteMode::Replace)
      truncations.push_back({.action = Delete{table.target.ref, {}}, .purpose = Purpose::Replace});
  }
  for (const auto& [name, table] : shaped) {
    if (table.staged.rows > 0)
      fail(ErrorKind::Data, "the package has rows for {}, which dlt's schema has not seen", name);
  }
  return truncations;
}

void DltTerms::describe_merge(const std::string& root, DltMerge& merge) const {
  merge.starts_empty = empties(root);
  for (const std::string& name : chain_of(root)) {
    const DltTable& table = commit_.schema.tables.at(name);
    if (has_hint(table.root_hints, "x-merge-skip-unchanged-rows"))
      merge.compared[name] = columns_that_show_change(table);
  }
}

void DltTerms::conform_table(const DltTable& wanted, bool is_migrated, PreparedTable& table,
                             std::vector<SchemaChange>& changes) const {
  if (table.stored) {
    const Columns& real = snapshot_->table(wanted.name)->columns;
    for (const Column& column : table.stored->columns)
      table.stored->columns.find(column.name)->type =
          real.at(migration_.names.stored(column.name)).type;
  }
  Table target = is_migrated ? migration_.apply(wanted, table.target.ref, table.stored, changes)
                             : table.stored.value();
  for (const DltColumn& column : wanted.columns) {
    if (Column* made = target.columns.find(column.portable.name)) made->declared = true;
  }
  // Staged rows and keys go by logical names, where dlt's schema has shortened ones.
  std::map<std::string, std::string> logical;
  for (const Column& column : table.target.columns)
    logical.emplace(migration_.names.stored(column.name), column.name);
  for (Column column : std::exchange(target.columns, {})) {
    if (logical.contains(column.name)) column.name = logical.at(column.name);
    target.columns.add(std::move(column));
  }
  table.target.lineage.partitioning = target.lineage.partitioning;
  target.lineage = table.target.lineage;
  table.target = std::move(target);
}

void DltTerms::conform_staged(PreparedTable& table) const {
  bool is_retyped = false;
  for (StagedColumn& staged : table.staged.columns) {
    const Column* column = table.target.columns.find(staged.name);
    if (column == nullptr) {
      const bool has_values = staged.written && (!staged.constant || staged.constant->text);
      if (has_values && table.staged.rows > 0 && !is_reserved_column(staged.name, Layout::Linked))
        fail(ErrorKind::Data, "the values need the column {}.{}, which dlt's schema lacks",
             table.target.ref.name, staged.name);
      staged.written = false;
    } else if (staged.type.is(TypeName::Timestamp) && staged.type != column->type) {
      // Keys must be compared in the type that they will be stored in.
      staged.type = column->type;
      is_retyped = true;
    }
  }
  if (is_retyped) destination_->stage(table.staged);
}

}  // namespace stowline
