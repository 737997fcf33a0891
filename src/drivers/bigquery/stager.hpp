#pragma once

// Brings a load's Parquet files to where BigQuery's SQL and copy jobs can read them.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "drivers/bigquery/bigquery_dialect.hpp"
#include "drivers/bigquery/catalog.hpp"
#include "drivers/bigquery/staged_rows.hpp"
#include "drivers/bigquery/staging_dataset.hpp"

namespace stowline {

/// A load's rows: at first local, where they can be measured for nothing, and then, when BigQuery
/// needs them, in staging tables that belong to this attempt alone and expire by themselves.
class Stager {
 public:
  /// `attempt` makes the names unique. With no client nothing can be uploaded.
  Stager(BigQueryClient* client, BigQueryDialect& dialect, StagedRows rows, std::string attempt,
         std::string dataset_layout);
  ~Stager() { discard(); }
  Stager(const Stager&) = delete;
  Stager& operator=(const Stager&) = delete;

  void add(const StagedTable& rows);
  [[nodiscard]] const StagedTable& rows(const TableRef& table) const {
    return entries_.at(table).rows;
  }
  [[nodiscard]] TableRef staging_table(const TableRef& table) const {
    return {staging_dataset(table.dataset, dataset_layout_), entries_.at(table).name};
  }

  [[nodiscard]] Engine& engine_with(const TableRef& table) { return rows_.engine_with(table); }
  void select_locally(const Select& query, const RowHandler& on_row) {
    rows_.select(query, on_row);
  }
  /// The size that BigQuery bills for reading these columns; with none named, all of them.
  std::int64_t logical_bytes(const TableRef& table, const std::set<std::string>& columns);
  /// The partitions that the staged rows fall into, of those rows that meet the condition.
  PartitionSet partitions(const TableRef& table, const Partitioning& partitioning,
                          const DataType& type, const Predicate& where = {});

  /// Every table that has staged rows.
  [[nodiscard]] std::set<TableRef> tables() const;
  /// Uploads the tables that are not there yet, in parallel, and checks their row counts.
  /// `before_sending` is called once their staging tables exist.
  void upload(const std::set<TableRef>& tables, const std::function<void()>& before_sending);
  /// Refuses to go on unless `staging` holds as many rows as were staged for `table`.
  void require_rows(const TableRef& staging, const TableRef& table) const;

  /// A name for one more staging table of this dataset's, which `create_empty` then makes.
  TableRef new_name(const DatasetRef& dataset);
  void create_empty(const TableRef& staging, JsonValue resource, const TableRef& target);
  /// Deletes the staging tables that were not handed over.
  void discard() noexcept;
  /// Gives a table's staging this schema, partitioning and clustering, so that it can be copied.
  void shape_like(const TableRef& table, JsonValue resource) {
    entries_.at(table).shape = std::move(resource);
  }
  /// From now on the journal answers for this staging table.
  void hand_over(const TableRef& staging) { created_.erase(staging); }

 private:
  struct Entry {
    StagedTable rows;
    std::string name;
    JsonValue shape;
    std::map<std::string, std::int64_t> column_bytes;
    std::vector<std::filesystem::path> exported;
    bool is_uploaded = false;
  };

  void export_files(const std::vector<Entry*>& entries);
  void create_table(const TableRef& table, JsonValue resource, const TableRef& target);
  void load_files(const Entry& entry, const JsonValue& schema);

  BigQueryClient* client_;
  BigQueryDialect* dialect_;
  StagedRows rows_;
  std::string attempt_;
  std::string dataset_layout_;
  int stagings_ = 0;
  std::map<TableRef, Entry> entries_;
  std::set<TableRef> created_;
};

/// The tables whose staged rows the plan's steps read.
std::set<TableRef> staged_tables_of(const Plan& plan);

}  // namespace stowline
