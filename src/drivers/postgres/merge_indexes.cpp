#include "drivers/postgres/merge_indexes.hpp"

#include <ranges>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/fingerprint.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// To add a row to an index of ids costs as much as to scan dozens of rows. So for loads that are a
// large share of their table, a scan is the quicker way to find what they replace.
std::int64_t fewest_rows_for_index(std::int64_t rows_of_load) {
  constexpr std::int64_t too_few_to_matter = 10'000;
  constexpr std::int64_t scanned_for_one_indexed = 20;
  return rows_of_load < too_few_to_matter ? 0 : rows_of_load * scanned_for_one_indexed;
}

}  // namespace

std::string MergeIndex::statement(const PgDialect& sql) const {
  const std::string on =
      fmt::format("{} ({})", sql.relation({table}), sql.name_list(table, columns));
  constexpr std::size_t tag_size = 12;
  return fmt::format("CREATE INDEX {}{} ON {}", merge_index_prefix,
                     Fingerprint::of(on).hex().substr(0, tag_size), on);
}

std::vector<MergeIndex> indexes_wanted_by(const PreparedLoad& load) {
  std::vector<MergeIndex> wanted;
  if (!is_merge(load.mode) || !load.has_records || load.tables.empty()) return wanted;
  const auto want = [&](const Table& table, const std::vector<std::string>& columns,
                        std::int64_t fewest_rows = 0) {
    const auto suits = [&](const std::string& name) {
      const Column* column = table.columns.find(name);
      return column != nullptr && column->type.foreign.empty() && !column->type.is(TypeName::Json);
    };
    if (!columns.empty() && std::ranges::all_of(columns, suits))
      wanted.push_back({.table = table.ref, .columns = columns, .fewest_rows = fewest_rows});
  };
  const PreparedTable& root = load.root();
  const bool by_partition = load.mode == WriteMode::ReplacePartitions;
  for (const PreparedTable& table : load.tables) {
    const auto& partitioning = table.target.lineage.partitioning;
    if (partitioning && (by_partition || root.scope)) want(table.target, {partitioning->column});
  }
  const bool is_snapshot = load.mode == WriteMode::Cdc && load.merge_key.empty();
  if (by_partition ? !load.follows_moved_keys : root.scope || is_snapshot) return wanted;
  const std::size_t before = wanted.size();
  for (const auto* key : {&load.primary_key, &load.merge_key}) want(root.target, key_columns(*key));
  const bool keeps_nested_rows = load.mode == WriteMode::InsertOnly || load.mode == WriteMode::Scd2;
  if (by_partition || keeps_nested_rows || wanted.size() == before) return wanted;
  for (const PreparedTable& table : load.tables | std::views::drop(1)) {
    want(table.target, {table.target.is_filled(link::root_id) ? link::root_id : link::parent_id},
         fewest_rows_for_index(table.staged.rows));
  }
  return wanted;
}

bool is_index_due(PgConnection& server, const PgDialect& sql, const MergeIndex& index) {
  std::vector<std::string> names;
  names.reserve(index.columns.size());
  for (const std::string& column : index.columns)
    names.push_back(sql.string(pg_rules.names.stored(column)));
  const bool is_lacking =
      server.execute(fmt::format(
          "SELECT FROM pg_class AS c WHERE oid = {0} AND (NOT pg_has_role(relowner, 'USAGE') OR "
          "NOT has_schema_privilege(relnamespace, 'CREATE') OR EXISTS (SELECT FROM pg_index "
          "WHERE indrelid = c.oid AND indisvalid AND indpred IS NULL AND {1} = (SELECT count(*) "
          "FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (indkey[0:{1} - 1]) AND "
          "lower(attname) IN ({2}))))",
          sql.oid_of(index.table), names.size(), fmt::join(names, ", "))) == 0;
  if (!is_lacking || index.fewest_rows == 0) return is_lacking;
  // In a dry run the table may not exist yet.
  return server.execute("SELECT FROM pg_class WHERE oid = " + sql.oid_of(index.table)) > 0 &&
         server.execute(fmt::format("SELECT FROM {} OFFSET {} LIMIT 1", sql.relation({index.table}),
                                    index.fewest_rows)) > 0;
}

void create_merge_index(PgConnection& server, const PgDialect& sql, const MergeIndex& index) {
  // The name is taken if the table that had it was renamed.
  if (server.attempt({pg_state::limit_exceeded, pg_state::duplicate_table},
                     [&] { server.execute(index.statement(sql)); }))
    return;
  // Until it knows the column, the planner passes the index over.
  server.execute(fmt::format("ANALYZE {} ({})", sql.relation({index.table}),
                             sql.name_list(index.table, index.columns)));
}

}  // namespace stowline
