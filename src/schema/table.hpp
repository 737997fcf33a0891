#pragma once

// A table of a warehouse, as it is or as it is to be: its columns, and what is known of it besides.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/data_type.hpp"

namespace stowline {

struct Column {
  std::string name;
  DataType type;
  bool nullable = true;
  bool has_default = false;
  std::string description;
  /// A hint gave the type, which allows readings that would be guesses otherwise.
  bool declared = false;
  std::string format;
  /// The name in its source's own case, for a column that `layout: as-is` creates.
  std::string spelling;
  /// They say who may read the column, where the warehouse has such a thing.
  std::vector<std::string> policy_tags;
  /// It is created with a UNIQUE constraint, as dlt does in some warehouses.
  bool is_unique = false;

  [[nodiscard]] const std::string& name_to_create() const {
    return spelling.empty() ? name : spelling;
  }
};

struct Partitioning {
  std::string column;
  PartitionHint rule;

  /// For example `event_day by day`.
  [[nodiscard]] std::string describe() const;
  bool operator==(const Partitioning&) const = default;
};

/// What a catalog cannot say about a table. `_stowline_tables` keeps it.
struct Lineage {
  std::string root;
  /// More than one where a field is a list in some records and an object in others.
  std::vector<std::string> parents;
  std::vector<std::string> source_paths;
  std::optional<Partitioning> partitioning;
  /// The root's columns that every load copies into nested rows.
  std::vector<std::string> copied;
  /// Link, copied or partition columns that some stored rows lack, so no delete may rely on them.
  std::vector<std::string> unfilled;
  /// Every stored row of this nested table was checked against a scope of its own.
  bool always_scoped = false;
  /// The keys of the last load that named any. They are only shown, never relied on.
  std::vector<std::string> primary_key;
  std::vector<std::string> merge_key;
  bool operator==(const Lineage&) const = default;
};

/// `HOUR`, `DAY`, `MONTH` or `YEAR`.
std::string_view granularity_word(Granularity unit);

struct DatasetRef {
  std::string name;
  std::string project;  ///< Empty where a warehouse has none.
  auto operator<=>(const DatasetRef&) const = default;
};

struct TableRef {
  DatasetRef dataset;
  std::string name;
  auto operator<=>(const TableRef&) const = default;
};

/// Columns in their stored order. Names match without regard to case, as in the warehouses.
class Columns {
 public:
  Columns() = default;
  Columns(std::initializer_list<Column> columns);

  /// The reference holds until the next `add`.
  Column& add(Column column);
  [[nodiscard]] const Column* find(std::string_view name) const;
  [[nodiscard]] Column* find(std::string_view name);
  [[nodiscard]] const Column& at(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] auto begin() const { return columns_.begin(); }
  [[nodiscard]] auto end() const { return columns_.end(); }

 private:
  std::vector<Column> columns_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

/// How an organisation files a table, and how long it keeps the rows.
struct Governance {
  std::map<std::string, std::string> labels;
  /// When the table is deleted, in milliseconds since 1970.
  std::optional<std::int64_t> expires_at_ms;
  /// The age at which a partition is deleted.
  std::optional<std::int64_t> partition_lifetime_ms;
  bool operator==(const Governance&) const = default;
};

struct Table {
  TableRef ref;
  Columns columns;
  std::vector<std::string> cluster;
  std::string description;
  /// How the warehouse itself divides the table. Some never do.
  std::optional<Partitioning> physical_partitioning;
  bool requires_partition_filter = false;
  /// Its `root` is empty for a table that neither Stowline nor dlt has recorded.
  Lineage lineage;
  /// In a snapshot: the lists that lead here from the root, as in `lines__parts`. Empty for a root.
  std::string path;
  Governance governance;

  [[nodiscard]] bool is_nested() const { return !lineage.parents.empty(); }
  /// Whether every stored row has a value that Stowline put in this column.
  [[nodiscard]] bool is_filled(const std::string& column) const;
};

/// Whether the name is kept for Stowline's or dlt's own records.
bool is_bookkeeping_table(const TableRef& table);

}  // namespace stowline
