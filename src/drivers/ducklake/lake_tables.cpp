#include "drivers/ducklake/lake_tables.hpp"

#include "base/containers.hpp"
#include "base/text.hpp"
#include "drivers/duckdb/dataset_catalog.hpp"
#include "drivers/duckdb/duckdb_definitions.hpp"
#include "engine/engine_dialect.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// Its name goes into a folder's.
bool can_name_partitions(const Column& column) {
  constexpr std::size_t longest = 200;
  return column.type.is(TypeName::Date) && column.name.size() <= longest &&
         column.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
             std::string::npos;
}

std::string lake_key(const Column& column) {
  return EngineDialect().identifier(column.name_to_create());
}

}  // namespace

std::vector<std::string> lake_keys_for(const Table& table) {
  const auto& partitioning = table.lineage.partitioning;
  if (!partitioning || partitioning->rule != PartitionHint(Granularity::Day)) return {};
  const Column* column = table.columns.find(partitioning->column);
  if (column == nullptr || !can_name_partitions(*column)) return {};
  return {lake_key(*column)};
}

void set_lake_keys(Engine& engine, const TableRef& table, const std::vector<std::string>& keys) {
  if (keys.empty()) return;
  engine.execute(fmt::format("ALTER TABLE {} SET PARTITIONED BY ({})",
                             EngineDialect().relation({table}), fmt::join(keys, ", ")));
}

std::optional<LakeFileJob> lake_file_job(const Table& table, const std::vector<std::string>& keys,
                                         const StagedTable& rows, const InsertStaged& insert) {
  if (!insert.where.is_every_row()) return std::nullopt;
  LakeFileJob job{.partitioning = table.lineage.partitioning};
  if (job.partitioning && !table.columns.has(job.partitioning->column)) job.partitioning.reset();
  const std::set<std::string> written(insert.columns.begin(), insert.columns.end());
  std::map<std::string, std::optional<Literal>> constants;
  for (const StagedColumn& column : rows.columns) constants[column.name] = column.constant;
  for (const Column& column : table.columns) {
    const bool is_written = written.contains(column.name);
    if (!column.type.foreign.empty() || (!is_written && (column.has_default || !column.nullable)))
      return std::nullopt;
    job.columns.push_back(
        {.field = column.name,
         .name = column.name_to_create(),
         .type = column.type,
         .constant = is_written ? constants.at(column.name) : Literal(),
         .is_required = !column.nullable && is_reserved_column(column.name, Layout::Linked)});
    if (keys.size() == 1 && keys.front() == lake_key(column) && can_name_partitions(column)) {
      job.partitioning = {.column = column.name, .rule = Granularity::Day};
      job.names_partitions = true;
    }
  }
  if (!keys.empty() && !job.names_partitions) return std::nullopt;
  return job;
}

bool widens_in_place(const DataType& from, const DataType& to) {
  return from.name == to.name && (to.is(TypeName::Bigint) || to.is(TypeName::Double));
}

void rewrite_widened(Lake& lake, const TableRef& table,
                     const std::vector<SchemaChange>& widenings) {
  const EngineDialect sql;
  Engine& engine = lake.engine();
  const Table stored = DatasetCatalog(engine, table.dataset).find(table).value();
  std::string statement;
  engine.query(
      fmt::format("SELECT sql FROM duckdb_tables() WHERE database_name = current_database() AND "
                  "lower(schema_name) = lower({}) AND lower(table_name) = lower({})",
                  sql.string(table.dataset.name), sql.string(table.name)),
      [&](const Row& row) { statement = row[0].text.value(); });
  TableDefinition definition(statement, stored.columns);
  for (const SchemaChange& change : widenings) definition.apply(change);
  const std::vector<std::string> keys = lake.partition_keys(table);
  const std::string name = sql.relation({table});
  engine.execute("CREATE OR REPLACE TEMP TABLE _stowline_narrow AS FROM " + name);
  engine.execute("DROP TABLE " + name);
  engine.execute(fmt::format("CREATE TABLE {} {}", name, definition.body()));
  set_lake_keys(engine, table, keys);
  if (!stored.description.empty()) engine.execute(sql.statement({DescribeTable{stored}}));
  for (const Column& column : stored.columns) {
    if (!column.description.empty()) engine.execute(sql.statement({DescribeColumn{table, column}}));
  }
  engine.execute(fmt::format("INSERT INTO {} FROM _stowline_narrow", name));
}

}  // namespace stowline
