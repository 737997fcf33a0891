#include "drivers/bigquery/stager.hpp"

#include <utility>

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "drivers/bigquery/bucket.hpp"
#include "drivers/bigquery/resources.hpp"
#include "drivers/bigquery/staging_probes.hpp"
#include "io/shared_files.hpp"
#include "plan/reads.hpp"
#include "schema/calendar.hpp"

namespace stowline {
namespace {

// A free commit's staging must outlast the wait for a rerun.
constexpr std::int64_t days_to_expiry = 7;

// Parquet has no narrow forms that BigQuery needs, and JSON and geographies travel as text.
DataType staging_type(DataType type) {
  for (DataType& member : type.members) member = staging_type(member);
  if (!type.is(TypeName::Decimal)) type.precision = 0;
  return type.is(TypeName::Json) || type.is(TypeName::Geography) ? DataType() : type;
}

}  // namespace

Stager::Stager(BigQueryClient* client, BigQueryDialect& dialect, StagedRows rows,
               std::string attempt, std::string dataset_layout)
    : client_(client),
      dialect_(&dialect),
      rows_(std::move(rows)),
      attempt_(std::move(attempt)),
      dataset_layout_(std::move(dataset_layout)) {}

void Stager::discard() noexcept {
  if (!created_.empty()) client_->tidy_tables({created_.begin(), created_.end()});
  created_.clear();
}

TableRef Stager::new_name(const DatasetRef& dataset) {
  return {staging_dataset(dataset, dataset_layout_),
          fmt::format("_stowline_staging_{}_{}", attempt_, stagings_++)};
}

std::set<TableRef> Stager::tables() const {
  std::set<TableRef> all;
  for (const auto& [table, entry] : entries_) all.insert(table);
  return all;
}

void Stager::add(const StagedTable& rows) {
  Entry entry{.rows = rows, .name = new_name(rows.table.dataset).name};
  std::erase_if(entry.rows.columns, [](const StagedColumn& column) {
    return !column.type.foreign.empty() && (column.type.members.empty() || !column.written);
  });
  for (StagedColumn& column : entry.rows.columns) column.type = staging_type(column.type);
  rows_.add(entry.rows);
  for (const StagedColumn& column : entry.rows.columns) {
    if (column.type.members.empty()) continue;
    if (rows_.sums(rows.table, null_items_query(rows.table, column)).at(0) > 0) {
      fail(ErrorKind::Data,
           "BigQuery holds no null in a list, and {}.{} has one. Declare the column as json, or "
           "leave out layout: as-is",
           rows.table.name, column.name);
    }
  }
  entries_[rows.table] = std::move(entry);
  dialect_->name_staging(rows.table, staging_table(rows.table));
}

std::int64_t Stager::logical_bytes(const TableRef& table, const std::set<std::string>& columns) {
  Entry& entry = entries_.at(table);
  if (entry.column_bytes.empty()) {
    const auto sizes = rows_.sums(table, logical_bytes_query(entry.rows));
    for (std::size_t i = 0; i < sizes.size(); ++i)
      entry.column_bytes[entry.rows.columns[i].name] = sizes[i];
  }
  std::int64_t bytes = 0;
  for (const auto& [name, size] : entry.column_bytes)
    bytes += columns.empty() || columns.contains(name) ? size : 0;
  return bytes;
}

PartitionSet Stager::partitions(const TableRef& table, const Partitioning& partitioning,
                                const DataType& type, const Predicate& where) {
  PartitionSet found(partitioning, type);
  select_locally({.from = {table, true},
                  .outputs = {{.column = partitioning.column,
                               .function = Output::Function::PartitionMember,
                               .rule = partitioning.rule,
                               .type = type}},
                  .where = where,
                  .distinct = true},
                 [&](const Row& row) { found.add(row.front()); });
  return found;
}

void Stager::export_files(const std::vector<Entry*>& entries) {
  std::vector<StagedTable> tables;
  for (Entry* entry : entries) {
    // What will be copied leaves out the columns that the load does not write, so they take
    // defaults.
    if (!entry->shape.is_null())
      std::erase_if(entry->rows.columns,
                    [](const StagedColumn& column) { return !column.written; });
    tables.push_back(entry->rows);
  }
  auto files = rows_.exported(tables);
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i]->exported = std::move(files[i]);
}

void Stager::create_empty(const TableRef& staging, JsonValue resource, const TableRef& target) {
  created_.insert(staging);
  create_table(staging, std::move(resource), target);
}

void Stager::create_table(const TableRef& table, JsonValue resource, const TableRef& target) {
  resource["tableReference"] = table_reference(table);
  resource["expirationTime"] =
      std::to_string((now_micros() + (days_to_expiry * micros_per_day)) / 1000);
  const JsonValue made = insert_staging(*client_, resource, target);
  // The dataset's default would drop old days from the staging as they arrive.
  if (!text_at(made, "/timePartitioning/expirationMs").empty()) {
    resource["timePartitioning"]["expirationMs"] = nullptr;
    client_->patch_table(table, {{"timePartitioning", resource["timePartitioning"]}});
  }
}

void Stager::load_files(const Entry& entry, const JsonValue& schema) {
  const TableRef table = staging_table(entry.rows.table);
  JsonValue load = {{"destinationTable", table_reference(table)},
                    {"sourceFormat", "PARQUET"},
                    {"schema", schema},
                    {"writeDisposition", "WRITE_APPEND"},
                    {"createDisposition", "CREATE_NEVER"},
                    {"decimalTargetTypes", JsonValue::array({"NUMERIC", "BIGNUMERIC"})}};
  if (std::ranges::any_of(entry.rows.columns,
                          [](const StagedColumn& column) { return !column.type.members.empty(); }))
    load["parquetOptions"]["enableListInference"] = true;
  for (const char* layout : {"timePartitioning", "rangePartitioning", "clustering"}) {
    if (entry.shape.contains(layout)) load[layout] = entry.shape[layout];
  }
  const std::string doing = "stage the rows for " + entry.rows.table.name;
  std::int64_t loaded = 0;
  bool was_retried = false;
  const auto count = [&](const EndedJob& job) {
    loaded += number_at(job.require_success(doing).resource, "/statistics/load/outputRows");
    was_retried = was_retried || job.is_retry;
  };
  if (!entry.exported.empty() && is_in_bucket(entry.exported.front())) {
    load["sourceUris"] = entry.exported;
    count(client_->run_job(entry.name.substr(1), {{"load", load}}));
  } else if (!client_->api().settings().staging.empty() && !entry.exported.empty()) {
    const BucketObjects objects(client_->api(), entry.exported);
    load["sourceUris"] = objects.uris();
    count(client_->run_job(entry.name.substr(1), {{"load", load}}));
  } else {
    for (std::size_t i = 0; i < entry.exported.size(); ++i) {
      const Media media(std::in_place_type<std::filesystem::path>, entry.exported[i]);
      count(client_->run_job(fmt::format("{}-{}", entry.name.substr(1), i), {{"load", load}},
                             &media));
    }
  }
  // A try that is said to have failed may have added its rows all the same.
  if (was_retried || loaded != entry.rows.rows) require_rows(table, entry.rows.table);
}

void Stager::require_rows(const TableRef& staging, const TableRef& table) const {
  const std::int64_t stored =
      number_at(client_->get_table(staging).value_or(JsonValue()), "/numRows");
  if (stored == rows(table).rows) return;
  fail(ErrorKind::Destination,
       "the staging table for {} holds {} rows where {} were sent, so no table was touched",
       table.name, stored, rows(table).rows);
}

void Stager::upload(const std::set<TableRef>& tables, const std::function<void()>& before_sending) {
  std::vector<Entry*> entries;
  for (const TableRef& table : tables) {
    if (Entry& entry = entries_.at(table); !std::exchange(entry.is_uploaded, true))
      entries.push_back(&entry);
  }
  export_files(entries);
  std::vector<std::pair<const Entry*, JsonValue>> waiting;
  for (const Entry* exported : entries) {
    const Entry& entry = *exported;
    client_->ensure_dataset(entry.rows.table.dataset);
    created_.insert(staging_table(entry.rows.table));
    Columns columns;
    for (const StagedColumn& column : entry.rows.columns)
      columns.add({.name = column.name, .type = column.type});
    waiting.emplace_back(&entry, entry.shape.is_null()
                                     ? JsonValue{{"schema", schema_resource(columns)}}
                                     : entry.shape);
  }
  for_each_index(client_->job_workers(), waiting.size(), [&](std::size_t i) {
    const TableRef& target = waiting[i].first->rows.table;
    create_table(staging_table(target), waiting[i].second, target);
  });
  before_sending();
  for_each_index(client_->job_workers(), waiting.size(), [&](std::size_t i) {
    load_files(*waiting[i].first, waiting[i].second.at("schema"));
  });
}

std::set<TableRef> staged_tables_of(const Plan& plan) {
  std::set<TableRef> staged;
  for (const Step& step : plan.steps) staged.merge(staged_tables(reads_of(step)));
  return staged;
}

}  // namespace stowline
