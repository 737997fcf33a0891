// What a warehouse holds. Threading is as in pipeline.hpp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stowline/pipeline.hpp"

namespace stowline {

struct StoredColumn {
  std::string name;
  std::string type;  ///< For example `bigint` or `decimal(9,2)`.
  bool nullable = true;
  std::string description;
};

struct StoredTable {
  std::string name;
  /// Empty for a root. More than one where a field is a list in some records and an object in
  /// others.
  std::vector<std::string> parents;
  std::vector<StoredColumn> columns;
  /// The keys of the last load that named any.
  std::vector<std::string> primary_key;
  std::vector<std::string> merge_key;
  std::string partition_column;
  std::string partitioning;  ///< For example `event_day by day`.
  std::int64_t rows = 0;
  std::string description;
};

/// The tables that Stowline or dlt has loaded into the target's dataset, by name, and so with
/// parents before children. On BigQuery the row counts come from metadata, and cost nothing.
[[nodiscard]] std::vector<StoredTable> stored_tables(const Target& target,
                                                     const RunOptions& options = {});

[[nodiscard]] std::string to_json(const std::vector<StoredTable>& tables);

}  // namespace stowline
